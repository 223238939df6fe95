"""A function as the way to LLVM takes it: without memory spaces, and with code for its casts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.ir.errors import Unsupported
from verify.ir.program import Function, Operation, Placed, Region, Value
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import (
    I1,
    INDEX,
    ArrayType,
    FloatType,
    IntType,
    MemRefType,
    OpaqueType,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
    VectorType,
    element_of,
    shape_of,
    with_element,
)
from verify.tools.excerpts import Excerpt, rewritten
from verify.tools.jobs import lanes_of, width_of
from verify.tools.spirv_module import CAST

POINTER = OpaqueType("!llvm.ptr", "a pointer")

_NEED_CONSTANTS = ("spirv.Variable", "spirv.AccessChain")
_UNMASKED = ("vector.load", "vector.store", "affine.vector_load", "affine.vector_store")
_FOLDING = ("arith", "math", "index", "complex")


def adapted(placed: Placed, table: OpTable[OpSyntax]) -> Excerpt:
    """Raises `Unsupported`."""
    excerpt = Excerpt.of(placed, _plain)
    adapter = _Adapter(table, "affine" in placed.dialects())
    functions = [adapter.function(each) for each in excerpt.functions]
    return excerpt._replace(functions=[*functions, *adapter.identities.values()])


def _plain(type: Type) -> Type:
    """`--convert-spirv-to-llvm` refuses some layouts even where they are LLVM's own."""
    match type:
        case MemRefType():
            return replace(type, space="")
        case PointerType(element):
            return replace(type, element=_plain(element))
        case ArrayType() | RuntimeArrayType() if type.stride:
            size = sum(width_of(lane, 64) for lane in lanes_of([type.element])) // 8
            if type.stride != size or size.bit_count() != 1:
                raise Unsupported(f"the layout of {type}")
            return replace(type, element=_plain(type.element), stride=0)
        case StructType((member,), () | (0,)):
            return StructType((_plain(member),))
    return type


class _Adapter:
    def __init__(self, table: OpTable[OpSyntax], has_affine: bool) -> None:
        self.table, self.has_affine = table, has_affine
        self.identities: dict[Type, Function] = {}
        self.cast_from: dict[Value, Value] = {}

    def function(self, function: Function) -> Function:
        entry, *others = rewritten(function, self.op).body.blocks
        arguments = [Value(POINTER) if _is_pointer(x) else x for x in entry.arguments]
        casts = [self.make(CAST, *x) for x in zip(arguments, entry.arguments, strict=True)]
        casts = [op for op in casts if op.operands != op.results]
        entry = replace(entry, arguments=tuple(arguments), ops=(*casts, *entry.ops))
        return replace(function, body=Region((entry, *others)))

    def make(self, name: str, operand: Value, result: Value) -> Operation:
        return replace(self.table.create(name, [operand], ()), results=(result,))

    def op(self, op: Operation, parent: Operation | None) -> Sequence[Operation]:
        if op.is_return and not parent:
            return [self.table.create("func.return", op.operands, ())]
        if op.name == CAST:
            return [self.cast(op)]
        if op.name.startswith("vector.scalable."):
            op = self.fixed_slice(op)
        if "vector" in op.name and (narrow := next(_bitwise_buffers(op), None)):
            return self.widened(op, narrow)
        before, operands = [], []
        for operand in op.operands:
            if op.callee and _is_pointer(operand):
                before.append(self.table.create(CAST, [operand], [POINTER]))
            elif self.may_hide(operand, op, parent):
                before.append(self.hidden(operand))
            else:
                operands.append(operand)
                continue
            operands.append(before[-1].results[0])
        name = "func.call" if op.callee else op.name
        return [*before, replace(op, name=name, operands=tuple(operands))]

    def fixed_slice(self, op: Operation) -> Operation:
        """Scalable vectors come at a fixed length, since few processors have them."""
        name = f"vector.{op.name.rpartition('.')[2]}_strided_slice"
        sizes = {"sizes": shape_of(op.type)} if len(op.operands) == 1 else {}
        new = self.table.create(name, op.operands, (), offsets=(op["pos"],), strides=(1,), **sizes)
        return replace(new, results=op.results)

    def widened(self, op: Operation, narrow: IntType) -> list[Operation]:
        """The same access to the wider elements in which LLVM keeps narrow ones."""
        if narrow == I1 and op.name not in _UNMASKED:  # Masks are i1 too.
            raise Unsupported(f"{op.name} on booleans, which LLVM packs only in a vector")
        wide = IntType(max(8, 1 << (narrow.width - 1).bit_length()))

        def carrier(value: Value) -> Value:
            if isinstance(value.type, MemRefType):
                return Value(replace(value.type, element=wide))
            is_narrow = element_of(value.type) == narrow
            return Value(with_element(value.type, wide)) if is_narrow else value

        operands, results = tuple(map(carrier, op.operands)), tuple(map(carrier, op.results))
        ops = []
        for old, new in zip(op.operands, operands, strict=True):
            name = CAST if isinstance(old.type, MemRefType) else "arith.extui"
            ops += [self.make(name, old, new)] if old is not new else []
        ops.append(replace(op, operands=operands, results=results))
        return ops + [self.make("arith.trunci", *x) for x in zip(results, op.results, strict=True)]

    def may_hide(self, operand: Value, op: Operation, parent: Operation | None) -> bool:
        """Regions have rules on what stands in them, and `affine` on where an index comes from."""
        if isinstance(operand.type, MemRefType | PointerType | ArrayType | StructType):
            return False
        if op.name in _NEED_CONSTANTS or (self.has_affine and operand.type == INDEX):
            return False
        return not parent or (parent.dialect in ("scf", "affine") and op.dialect in _FOLDING)

    def hidden(self, value: Value) -> Operation:
        """A call that gives the value back, so that no folder sees what it is."""
        if value.type not in self.identities:
            same = Value(value.type)
            body = Region.of([same], [self.table.create("func.return", [same], ())])
            name = f"identity{len(self.identities)}"
            self.identities[value.type] = Function(name, body, (same.type,))
        callee = self.identities[value.type].name
        return self.table.create("func.call", [value], [value.type], callee=callee)

    def cast(self, op: Operation) -> Operation:
        """One back to where a value came from is reconciled away, so the carrier keeps its bits."""
        if len(op.operands) != 1 or len(op.results) != 1:
            return op
        [operand], [result] = op.operands, op.results
        origin = self.cast_from.get(operand)
        if origin and origin.type == result.type:
            return self.make(CAST, origin, result)
        self.cast_from[result] = operand
        return self.make(_conversion(operand.type, result.type), operand, result)


def _is_pointer(value: Value) -> bool:
    return isinstance(value.type, PointerType)


def _bitwise_buffers(op: Operation) -> Iterator[IntType]:
    """The elements of those that have gaps in memory, and none in a vector."""
    for type in op.operand_types:
        element = type.element if isinstance(type, MemRefType) else None
        if isinstance(element, IntType) and (element.width < 8 or element.width.bit_count() > 1):
            yield element


def _conversion(source: Type, result: Type) -> str:
    a, b = element_of(source), element_of(result)
    if isinstance(source, VectorType) and not shape_of(result) and a == b:
        return CAST
    if a == b:
        return "vector.broadcast" if not shape_of(source) and shape_of(result) else CAST
    if INDEX in (a, b):
        return "arith.index_cast"
    if isinstance(a, IntType) and isinstance(b, IntType) and a.width != b.width:
        return "arith.extsi" if a.width < b.width else "arith.trunci"
    if isinstance(a, FloatType) and isinstance(b, FloatType):
        return "arith.extf" if a.width < b.width else "arith.truncf"
    return CAST
