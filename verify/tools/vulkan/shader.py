"""The compute shader around a SPIR-V function. Each workgroup makes one call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from verify.ir.errors import Unsupported
from verify.ir.program import Function, Module, Placed
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import (
    BF16,
    I1,
    I64,
    ArrayType,
    FloatType,
    IntType,
    StructType,
    Type,
    VectorType,
    lane_count,
)
from verify.tools.excerpts import renumbered
from verify.tools.spirv_module import spirv_function

_HEADER = (
    "Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Int8, Int16, Int64, Float16, Float64, "
    "SignedZeroInfNanPreserve, DotProduct, DotProductInputAll, DotProductInput4x8Bit, "
    "DotProductInput4x8BitPacked], [SPV_KHR_integer_dot_product]>"
)
_BUFFER = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0]), Block>, StorageBuffer>"
_GROUP = "!spirv.ptr<vector<3xi32>, Input>"
_WORD = "!spirv.ptr<i64, StorageBuffer>"


def shader(placed: Placed, table: OpTable[OpSyntax]) -> str:
    """Each lane is 64 bits of a buffer. Raises `Unspellable` and `Unsupported`."""
    first, *callees = functions = renumbered(placed)
    for op in (op for function in functions for op in function.walk()):
        if op.name.startswith("spirv.CL."):
            raise Unsupported(f"{op.name}, which is OpenCL's")
    printed = print_module(
        Module(tuple(_with_one_result(each, table) for each in (first, *callees))), table
    )
    return f"""
        spirv.module {_HEADER} {{
          spirv.GlobalVariable @input bind(0, 0) : {_BUFFER}
          spirv.GlobalVariable @output bind(0, 1) : {_BUFFER}
          spirv.GlobalVariable @group built_in("WorkgroupId") : {_GROUP}
          {printed}
          spirv.func @main() "None" {{
            {_Main().text(first)}
            spirv.Return
          }}
          spirv.EntryPoint "GLCompute" @main, @input, @output, @group
          spirv.ExecutionMode @main "LocalSize", 1, 1, 1
          spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 16
          spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 32
          spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 64
        }}
    """


def _one_type(types: Sequence[Type]) -> Type:
    return types[0] if len(types) == 1 else StructType(tuple(types))


def _with_one_result(function: Function, table: OpTable[OpSyntax]) -> Function:
    ops, returned = list(function.body.entry.ops[:-1]), function.returned
    if len(returned) > 1:
        whole = _one_type(function.result_types)
        ops.append(table.create("spirv.CompositeConstruct", returned, [whole]))
        returned = ops[-1].results
    if returned:
        ops.append(table.create("spirv.ReturnValue", returned, ()))
    ops = [replace(op, name="spirv.FunctionCall") if op.callee else op for op in ops]
    return spirv_function(function.name, function.arguments, ops, table)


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
    def __init__(self) -> None:
        self.lines: list[str] = []

    def text(self, function: Function) -> str:
        arguments = [argument.type for argument in function.arguments]
        result = _one_type(function.result_types)
        words = self.words("input", sum(map(lane_count, arguments)))
        operands = ", ".join(self.load(type, words) for type in arguments)
        signature = f"({', '.join(map(str, arguments))}) -> {result}"
        value = self.emit(f"spirv.FunctionCall @f0({operands}) : {signature}")
        self.store(value, result, self.words("output", lane_count(result)))
        return "\n".join(self.lines)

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
