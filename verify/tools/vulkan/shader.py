"""The compute shader around a SPIR-V function. Each workgroup makes one call."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from verify.ir.errors import Unsupported
from verify.ir.program import Function, Module, Operation
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import (
    BF16,
    I1,
    I64,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    lane_count,
)
from verify.tools.excerpts import Excerpt, rewritten
from verify.tools.jobs import Calls
from verify.tools.vulkan.interface import Interface, requirements

_ADDRESS_OF = re.compile(r"%(\w+) = spirv\.mlir\.addressof @(\w+) : .*")
_BUFFER = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0]), Block>, StorageBuffer>"
_GROUP = "!spirv.ptr<vector<3xi32>, Input>"
_WORD = "!spirv.ptr<i64, StorageBuffer>"


def shader(job: Calls, table: OpTable[OpSyntax]) -> str:
    """Each lane is 64 bits of a buffer. Raises `Unspellable` and `Unsupported`."""
    for op in job.placed.walk():
        if op.name.startswith("spirv.CL."):
            raise Unsupported(f"{op.name}, which is OpenCL's")
    interface = Interface(job)
    excerpt = Excerpt.of(job.placed, interface.retyped)
    own = [op for name, op in excerpt.globals.items() if not interface.bind_global(name, op)]
    functions = [_as_spirv(each, table) for each in excerpt.functions]
    printed = _ADDRESS_OF.sub(
        lambda found: interface.address(found[1], found[2]) or found[0],
        print_module(Module((*own, *functions)), table),
    )
    body = _Main(interface).text(excerpt.functions[0])
    used = "".join(f", @{name}" for name in (*interface.bound, *(op.symbol for op in own)))
    return f"""
        spirv.module Logical GLSL450 requires {requirements(excerpt)} {{
          spirv.GlobalVariable @input bind(0, 0) : {_BUFFER}
          spirv.GlobalVariable @output bind(0, 1) : {_BUFFER}
          spirv.GlobalVariable @group built_in("WorkgroupId") : {_GROUP}
          {interface.declarations()}
          {printed}
          spirv.func @main() "None" {{
            {body}
            spirv.Return
          }}
          spirv.EntryPoint "GLCompute" @main, @input, @output, @group{used}
          spirv.ExecutionMode @main "LocalSize", 1, 1, 1
          spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 16
          spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 32
          spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 64
        }}
    """


def _one_type(types: Sequence[Type]) -> Type:
    return types[0] if len(types) == 1 else StructType(tuple(types))


def _as_spirv(function: Function, table: OpTable[OpSyntax]) -> Function:
    """A `spirv.func`, which has one result at most."""
    results = (_one_type(function.result_types),) if function.result_types else ()

    def spelled(op: Operation, parent: Operation | None) -> list[Operation]:
        if not op.is_return:
            return [replace(op, name="spirv.FunctionCall") if op.callee else op]
        if len(op.operands) > 1:
            whole = table.create("spirv.CompositeConstruct", op.operands, results)
            return [whole, table.create("spirv.ReturnValue", whole.results, ())]
        return [table.create("spirv.ReturnValue" if results else "spirv.Return", op.operands, ())]

    return replace(rewritten(function, spelled), result_types=results, kind="spirv.func")


def _parts(type: Type) -> tuple[Type, ...]:
    match type:
        case VectorType((length,), element) | ArrayType(length, element):
            return (element,) * length
        case StructType(members):
            return members
        case IntType(1 | 8 | 16 | 32 | 64) | FloatType() if type != BF16:
            return ()
    raise Unsupported(f"a value of the type {type}")


class _Main:
    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.lines: list[str] = []

    def text(self, function: Function) -> str:
        arguments = [argument.type for argument in function.arguments]
        values = [type for type in arguments if not isinstance(type, PointerType)]
        words = self.words("input", sum(map(lane_count, values)))
        operands = ", ".join(self.argument(type, words) for type in arguments)
        call = f"spirv.FunctionCall @f0({operands}) : ({', '.join(map(str, arguments))})"
        if function.result_types:
            result = _one_type(function.result_types)
            value = self.emit(f"{call} -> {result}")
            self.store(value, result, self.words("output", lane_count(result)))
        else:
            self.lines.append(f"{call} -> ()")
        return "\n".join(self.lines)

    def argument(self, type: Type, words: Iterator[str]) -> str:
        if not isinstance(type, PointerType):
            return self.load(type, words)
        symbol = self.interface.bind_argument(type)
        self.lines.append(self.interface.address(symbol, symbol))
        return f"%{symbol}"

    def emit(self, op: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, value: int, type: object = "i32") -> str:
        return self.emit(f"spirv.Constant {value} : {type}")

    def words(self, buffer: str, per_group: int) -> Iterator[str]:
        """Pointers to this workgroup's part of a buffer."""
        base = self.emit(f"spirv.mlir.addressof @{buffer} : {_BUFFER}")
        pointer = self.emit(f"spirv.mlir.addressof @group : {_GROUP}")
        groups = self.emit(f'spirv.Load "Input" {pointer} : vector<3xi32>')
        group = self.emit(f"spirv.CompositeExtract {groups}[0 : i32] : vector<3xi32>")
        start = self.emit(f"spirv.IMul {group}, {self.constant(per_group)} : i32")
        member = self.constant(0)
        for number in count():
            at = self.emit(f"spirv.IAdd {start}, {self.constant(number)} : i32")
            yield self.emit(
                f"spirv.AccessChain {base}[{member}, {at}] : {_BUFFER}, i32, i32 -> {_WORD}"
            )

    def convert(self, op: str, value: str, source: Type, result: Type) -> str:
        return value if source == result else self.emit(f"{op} {value} : {source} to {result}")

    def load(self, type: Type, words: Iterator[str]) -> str:
        if parts := _parts(type):
            operands = ", ".join(self.load(part, words) for part in parts)
            signature = f"({', '.join(map(str, parts))}) -> {type}"
            return self.emit(f"spirv.CompositeConstruct {operands} : {signature}")
        assert isinstance(type, IntType | FloatType)
        word = self.emit(f'spirv.Load "StorageBuffer" {next(words)} : i64')
        if type == I1:
            return self.emit(f"spirv.INotEqual {word}, {self.constant(0, I64)} : i64")
        bits = self.convert("spirv.UConvert", word, I64, IntType(type.width))
        return self.convert("spirv.Bitcast", bits, IntType(type.width), type)

    def store(self, value: str, type: Type, words: Iterator[str]) -> None:
        if parts := _parts(type):
            for number, part in enumerate(parts):
                member = self.emit(f"spirv.CompositeExtract {value}[{number} : i32] : {type}")
                self.store(member, part, words)
            return
        assert isinstance(type, IntType | FloatType)
        if type == I1:
            one, zero = self.constant(1, I64), self.constant(0, I64)
            word = self.emit(f"spirv.Select {value}, {one}, {zero} : i1, i64")
        else:
            bits = self.convert("spirv.Bitcast", value, type, IntType(type.width))
            word = self.convert("spirv.UConvert", bits, IntType(type.width), I64)
        self.lines.append(f'spirv.Store "StorageBuffer" {next(words)}, {word} : i64')
