"""The MLIR around a function on the runner: it reads arguments, calls, and writes the results.

A row comes as its buffers and then its lanes. It leaves as its lanes, its buffers, and a byte for
each buffer that says whether it was freed.
"""

import re

from verify.ir.errors import Unsupported
from verify.ir.program import Module
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import MemRefType, Type
from verify.tools.excerpts import Excerpt
from verify.tools.jobs import BufferArgument, Calls
from verify.tools.runner.adapting import POINTER, adapted
from verify.tools.runner.native import Native, natives
from verify.tools.runner.runtime import DECLARATIONS, MAX_BUFFERS
from verify.tools.runner.streams import Streams
from verify.tools.spirv_module import CAST

_ADDRESS_OF = re.compile(r"%(\w+) = spirv\.mlir\.addressof @(\w+) : (.*)")
_MEMREF_AS_POINTER = re.compile(rf"%(\w+) = {CAST} (%\w+) : (memref<.*>) to (!spirv\.ptr<.*)")


def harness(job: Calls, table: OpTable[OpSyntax]) -> str:
    """A module whose `@entry` runs the job's rows. Raises `Unspellable` and `Unsupported`."""
    if len(job.buffers) > MAX_BUFFERS:
        raise Unsupported(f"over {MAX_BUFFERS} buffers")
    excerpt = adapted(job.placed, table)
    memrefs = [op for op in excerpt.globals.values() if op.dialect == "memref"]
    if any(not op["initial_value"] for op in memrefs):
        raise Unsupported("a global that is defined elsewhere")
    text = print_module(Module((*memrefs, *excerpt.functions)), table)
    text = _ADDRESS_OF.sub(
        r"""%at\1 = llvm.mlir.addressof @\2 : !llvm.ptr
            %to\1 = llvm.load %at\1 : !llvm.ptr -> !llvm.ptr
            %\1 = builtin.unrealized_conversion_cast %to\1 : !llvm.ptr to \3""",
        text,
    )
    text = _MEMREF_AS_POINTER.sub(
        r"""%at\1 = memref.extract_aligned_pointer_as_index \2 : \3 -> index
            %bits\1 = arith.index_cast %at\1 : index to i64
            %to\1 = llvm.inttoptr %bits\1 : i64 to !llvm.ptr
            %\1 = builtin.unrealized_conversion_cast %to\1 : !llvm.ptr to \4""",
        text,
    )
    return text + _EntryPoint(job, excerpt).text()


class _EntryPoint(Streams):
    def __init__(self, job: Calls, excerpt: Excerpt) -> None:
        super().__init__(job.index_width)
        self.job, self.excerpt = job, excerpt
        self.declarations = [DECLARATIONS]
        self.freed = self.emit("llvm.mlir.addressof @freed : !llvm.ptr")
        self.natives = natives(job)
        self.sizes = list(map(Native.bytes_for, self.natives, job.buffers))
        self.buffers = list(map(self.allocate, self.sizes))

    def text(self) -> str:
        copies = self.bind_globals()
        with self.loops([self.constant(len(self.job.inputs))]):
            self.each_buffer("get")
            self.lines += [f"memref.copy {a}, {b} : {type} to {type}" for a, b, type in copies]
            self.call()
            self.lines += [f"memref.copy {b}, {a} : {type} to {type}" for a, b, type in copies]
            self.each_buffer("put")
            self.transfer("drain", self.freed, self.number(len(self.buffers)))
        return "\n".join([*self.declarations, "func.func @entry() {", *self.lines, "return", "}"])

    def allocate(self, size: int) -> str:
        return self.emit(f"llvm.call @reserve({self.number(size)}) : (i64) -> !llvm.ptr")

    def moved(self, address: str, distance: int) -> str:
        return self.emit(f"llvm.getelementptr {address}[{distance}] : (!llvm.ptr) -> !llvm.ptr, i8")

    def each_buffer(self, function: str) -> None:
        for buffer, size in zip(self.buffers, self.sizes, strict=True):
            self.transfer(function, buffer, self.number(size))

    def bind_globals(self) -> list[tuple[str, str, Type]]:
        """A SPIR-V global holds its address. A memref is to be copied from its buffer and back."""
        copies: list[tuple[str, str, Type]] = []
        for name, op in self.excerpt.globals.items():
            type, buffer = op["type"], self.job.globals.get(name)
            if not isinstance(type, MemRefType):
                self.declarations.append(f"llvm.mlir.global internal @{op.symbol}() : !llvm.ptr")
                place = self.emit(f"llvm.mlir.addressof @{op.symbol} : !llvm.ptr")
                address = self.allocate(1 << 20) if buffer is None else self.buffers[buffer]
                self.lines.append(f"llvm.store {address}, {place} : !llvm.ptr, !llvm.ptr")
            elif buffer is not None and not op["constant"]:
                ours = self.memref(type, BufferArgument(buffer, 0, type.shape, type.strides))
                copies.append((ours, self.emit(f"memref.get_global @{op.symbol} : {type}"), type))
        return copies

    def memref(self, type: MemRefType, layout: BufferArgument) -> str:
        """What `free` is given is the buffer's byte in `@freed`."""
        axes = f", array<{len(type.shape)} x i64>" * 2 if type.shape else ""
        descriptor = f"!llvm.struct<(ptr, ptr, i64{axes})>"
        start = self.natives[layout.buffer].byte_at(layout.start)
        fields = {
            "0": self.moved(self.freed, layout.buffer),
            "1": self.moved(self.buffers[layout.buffer], start),
            "2": self.number(layout.offset),
        }
        for field, numbers in ((3, layout.sizes), (4, layout.strides)):
            fields |= {f"{field}, {axis}": self.number(n) for axis, n in enumerate(numbers)}
        whole = self.emit(f"llvm.mlir.poison : {descriptor}")
        for place, value in fields.items():
            whole = self.emit(f"llvm.insertvalue {value}, {whole}[{place}] : {descriptor}")
        return self.emit(f"{CAST} {whole} : {descriptor} to {type}")

    def call(self) -> None:
        function, layouts = self.excerpt.functions[0], iter(self.job.layouts)
        arguments, results = [each.type for each in function.arguments], function.result_types

        def operand(type: Type) -> str:
            if isinstance(type, MemRefType):
                return self.memref(type, next(layouts))
            return self.buffers[next(layouts).buffer] if type == POINTER else self.read(type)

        operands = ", ".join(map(operand, arguments))
        signature = f"({', '.join(map(str, arguments))}) -> ({', '.join(map(str, results))})"
        names = f"%r:{len(results)} = " if results else ""
        self.lines.append(f"{names}func.call @f0({operands}) : {signature}")
        for number, type in enumerate(results):
            self.write(f"%r#{number}", type)
