"""The MLIR around a function on the runner: it reads arguments, calls, and writes the results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from math import prod

from verify.ir.program import Function, Module, Operation, Region, Value
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import (
    INDEX,
    ComplexType,
    TensorType,
    Type,
    VectorType,
)
from verify.tools.excerpts import renumbered
from verify.tools.jobs import Calls, lanes_of

SLOT = 16
"""The bytes of one lane on standard input and output."""

_TRANSFER = "(!llvm.ptr, i64, i64, !llvm.ptr) -> i64"
_ENTRY = "(!llvm.ptr, !llvm.ptr, i64)"


def harness(job: Calls, table: OpTable[OpSyntax]) -> str:
    """A module whose `@entry` runs the job's rows. Raises `Unspellable` and `Unsupported`."""
    identities: dict[Type, Function] = {}
    functions = [_unfoldable(each, identities, table) for each in renumbered(job.placed)]
    text = print_module(Module((*functions, *identities.values())), table)
    return text + _EntryPoint(job.index_width).text(functions[0])


def _unfoldable(
    function: Function, identities: dict[Type, Function], table: OpTable[OpSyntax]
) -> Function:
    """Each use of a value goes through a call, so that no folder sees what an operand is."""

    def hidden(value: Value) -> Operation:
        if value.type not in identities:
            same = Value(value.type)
            body = (table.create("func.return", [same], ()),)
            name = f"identity{len(identities)}"
            identities[value.type] = Function(name, Region.of([same], body), (same.type,))
        return table.create("func.call", [value], [value.type], callee=identities[value.type].name)

    body: list[Operation] = []
    for op in function.body.entry.ops[:-1]:
        calls = [hidden(operand) for operand in op.operands]
        name = "func.call" if op.callee else op.name
        body += [*calls, replace(op, name=name, operands=tuple(c.results[0] for c in calls))]
    body.append(table.create("func.return", function.returned, ()))
    return replace(function.with_ops(body), kind="func.func")


class _EntryPoint:
    def __init__(self, index_width: int) -> None:
        self.index = f"i{index_width}"
        self.lines: list[str] = []

    def text(self, function: Function) -> str:
        arguments, results = [each.type for each in function.arguments], function.result_types
        given, taken = len(lanes_of(arguments)), len(lanes_of(results))
        self.transfer("fread", given, "%input")
        slots = count()
        operands = ", ".join(self.load(type, slots) for type in arguments)
        signature = f"({', '.join(map(str, arguments))}) -> ({', '.join(map(str, results))})"
        self.lines.append(f"%r:{len(results)} = func.call @f0({operands}) : {signature}")
        slots = count()
        for number, type in enumerate(results):
            self.store(f"%r#{number}", type, slots)
        self.transfer("fwrite", taken, "%output")
        body = "\n".join(self.lines)
        return f"""
            llvm.func @fread{_TRANSFER}
            llvm.func @fwrite{_TRANSFER}
            func.func @entry(%input: !llvm.ptr, %output: !llvm.ptr, %rows: i64) {{
              %zero = llvm.mlir.constant(0 : i64) : i64
              %one = llvm.mlir.constant(1 : i64) : i64
              %slot = llvm.mlir.constant({SLOT} : i64) : i64
              %buffer = llvm.alloca %one x !llvm.array<{max(given, taken)} x i{8 * SLOT}>
                : (i64) -> !llvm.ptr
              scf.for %row = %zero to %rows step %one : i64 {{
                {body}
              }}
              return
            }}
        """

    def emit(self, op: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def transfer(self, function: str, lanes: int, file: str) -> None:
        size = self.emit(f"llvm.mlir.constant({lanes} : i64) : i64")
        self.emit(f"llvm.call @{function}(%buffer, %slot, {size}, {file}) : {_TRANSFER}")

    def address(self, slot: int) -> str:
        return self.emit(
            f"llvm.getelementptr %buffer[{slot * SLOT}] : (!llvm.ptr) -> !llvm.ptr, i8"
        )

    def load(self, type: Type, slots: Iterator[int]) -> str:
        match type:
            case VectorType(shape, element) | TensorType(shape, element):
                parts = ", ".join(self.load(element, slots) for _ in range(prod(shape)))
                dialect = "vector" if isinstance(type, VectorType) else "tensor"
                return self.emit(f"{dialect}.from_elements {parts} : {type}")
            case ComplexType(element):
                parts = ", ".join(self.load(element, slots) for _ in range(2))
                return self.emit(f"complex.create {parts} : {type}")
        held = self.index if type == INDEX else type
        value = self.emit(f"llvm.load {self.address(next(slots))} : !llvm.ptr -> {held}")
        return self.emit(f"arith.index_cast {value} : {held} to index") if type == INDEX else value

    def store(self, value: str, type: Type, slots: Iterator[int]) -> None:
        match type:
            case VectorType(shape, element):
                for at in product(*map(range, shape)):
                    lane = self.emit(f"vector.extract {value}{list(at)} : {element} from {type}")
                    self.store(lane, element, slots)
            case TensorType(shape, element):
                for at in product(*map(range, shape)):
                    index = ", ".join(self.emit(f"arith.constant {i} : index") for i in at)
                    lane = self.emit(f"tensor.extract {value}[{index}] : {type}")
                    self.store(lane, element, slots)
            case ComplexType(element):
                for part in ("re", "im"):
                    self.store(self.emit(f"complex.{part} {value} : {type}"), element, slots)
            case _:
                if type == INDEX:
                    value = self.emit(f"arith.index_cast {value} : index to {self.index}")
                held = self.index if type == INDEX else type
                address = self.address(next(slots))
                self.lines.append(f"llvm.store {value}, {address} : {held}, !llvm.ptr")


def main(rows: Sequence[int]) -> str:
    """Calls `@entry_0`, `@entry_1` and so on, each for its number of rows."""
    calls = "\n".join(
        f"%rows{number} = llvm.mlir.constant({size} : i64) : i64\n"
        f"llvm.call @entry_{number}(%input, %output, %rows{number}) : {_ENTRY} -> ()"
        for number, size in enumerate(rows)
    )
    return f"""
        llvm.mlir.global external @stdin() : !llvm.ptr
        llvm.mlir.global external @stdout() : !llvm.ptr
        llvm.func @main() {{
          %stdin = llvm.mlir.addressof @stdin : !llvm.ptr
          %stdout = llvm.mlir.addressof @stdout : !llvm.ptr
          %input = llvm.load %stdin : !llvm.ptr -> !llvm.ptr
          %output = llvm.load %stdout : !llvm.ptr -> !llvm.ptr
          {calls}
          llvm.return
        }}
    """
