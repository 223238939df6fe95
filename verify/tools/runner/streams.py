"""The MLIR that reads values from standard input and writes them to standard output."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from math import prod

from verify.ir.types import (
    DYNAMIC,
    INDEX,
    ComplexType,
    IntType,
    MemRefType,
    TensorType,
    Type,
    VectorType,
)
from verify.tools.jobs import is_sized, lanes_of
from verify.tools.spirv_module import CAST

SLOT = 16
"""The bytes of one lane."""


class Streams:
    """Each method adds `lines`."""

    def __init__(self, index_width: int) -> None:
        self.index = IntType(index_width)
        self.lines: list[str] = []
        self.width = self.number(SLOT)
        self.slot = self.emit(f"llvm.alloca {self.number(1)} x i{8 * SLOT} : (i64) -> !llvm.ptr")

    def emit(self, op: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def number(self, value: int) -> str:
        return self.emit(f"llvm.mlir.constant({value} : i64) : i64")

    def constant(self, value: int) -> str:
        return self.emit(f"arith.constant {value} : index")

    def transfer(self, function: str, address: str, size: str) -> None:
        self.lines.append(f"llvm.call @{function}({address}, {size}) : (!llvm.ptr, i64) -> ()")

    @contextmanager
    def loops(self, sizes: Sequence[str]) -> Iterator[str]:
        """It gives the index."""
        zero, one, counters = self.constant(0), self.constant(1), []
        for size in sizes:
            counters.append(f"%i{len(self.lines)}")
            self.lines.append(f"scf.for {counters[-1]} = {zero} to {size} step {one} {{")
        yield ", ".join(counters)
        self.lines += ["}"] * len(sizes)

    def _held(self, scalar: Type) -> Type:
        lanes_of([scalar])
        if isinstance(scalar, IntType):
            return replace(scalar, signedness="")
        return self.index if scalar == INDEX else scalar

    def _converted(self, value: str, source: Type, result: Type) -> str:
        op = "arith.index_cast" if INDEX in (source, result) else CAST
        return value if source == result else self.emit(f"{op} {value} : {source} to {result}")

    def read(self, type: Type) -> str:
        match type:
            case TensorType(shape, element) if is_sized(type):
                sizes, memref = [self.read(INDEX) for _ in shape], MemRefType(shape, element)
                dynamic = ", ".join(x for x, n in zip(sizes, shape, strict=True) if n == DYNAMIC)
                buffer = self.emit(f"memref.alloc({dynamic}) : {memref}")
                with self.loops(sizes) as at:
                    value = self.read(element)
                    self.lines.append(f"memref.store {value}, {buffer}[{at}] : {memref}")
                return self.emit(f"bufferization.to_tensor {buffer} restrict : {memref} to {type}")
            case VectorType(shape, element) | TensorType(shape, element):
                parts = ", ".join(self.read(element) for _ in range(prod(shape)))
                dialect = "vector" if isinstance(type, VectorType) else "tensor"
                return self.emit(f"{dialect}.from_elements {parts} : {type}")
            case ComplexType(element):
                parts = ", ".join(self.read(element) for _ in range(2))
                return self.emit(f"complex.create {parts} : {type}")
        held = self._held(type)
        self.transfer("get", self.slot, self.width)
        value = self.emit(f"llvm.load {self.slot} : !llvm.ptr -> {held}")
        return self._converted(value, held, type)

    def write(self, value: str, type: Type) -> None:
        match type:
            case TensorType(shape, element) | MemRefType(shape, element):
                is_tensor = isinstance(type, TensorType)
                dim = "tensor.dim" if is_tensor else "memref.dim"
                load = "tensor.extract" if is_tensor else "memref.load"
                axes = map(self.constant, range(len(shape)))
                sizes = [self.emit(f"{dim} {value}, {axis} : {type}") for axis in axes]
                for size in sizes if is_sized(type) else ():
                    self.write(size, INDEX)
                with self.loops(sizes) as at:
                    self.write(self.emit(f"{load} {value}[{at}] : {type}"), element)
            case VectorType(shape, element):
                for place in product(*map(range, shape)):
                    lane = self.emit(f"vector.extract {value}{list(place)} : {element} from {type}")
                    self.write(lane, element)
            case ComplexType(element):
                for part in ("re", "im"):
                    self.write(self.emit(f"complex.{part} {value} : {type}"), element)
            case _:
                held = self._held(type)
                value = self._converted(value, type, held)
                self.lines.append(f"llvm.store {value}, {self.slot} : {held}, !llvm.ptr")
                self.transfer("put", self.slot, self.width)
