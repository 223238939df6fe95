"""Scalable vectors. A function is checked for one `vscale` at a time, as one of fixed length.

The meanings here are those at a `vscale` of 1, which is how a function runs as it stands.
"""

from dataclasses import replace
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.vector.forms import FLAT, vector
from verify.ir.attributes import Constant
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Block, Function, Operation, Placed, Region, Value
from verify.ir.text.attr_kinds import Count
from verify.ir.text.syntax import Form, OpTable
from verify.ir.traits import PURE
from verify.ir.types import INDEX, MemRefType, TensorType, Type, VectorType, is_scalable, lane_count
from verify.semantics.definition import Dialect, OpDef
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine

dialect = Dialect(traits=PURE)
op = dialect.op

_VSCALE = Form("$attrs", lambda op: require_same(INDEX, op.type), 0, infer=lambda op: [INDEX])


@op("vector.vscale", _VSCALE, since=14)
def vscale(m: Machine) -> Lanes:
    return (Lane(m.index(1)),)


def _require_part(op: Operation, part: Type, whole: Type) -> None:
    part, whole = vector(part, FLAT), vector(whole, FLAT)
    require(whole.scalable, f"needs a scalable vector, not {whole}")
    require_same(part.element, whole.element)
    fits = op["pos"] >= 0 and op["pos"] % part.shape[0] == 0
    require(fits, "needs a position that is a multiple of the part's length")


def _extract_typing(op: Operation) -> None:
    _require_part(op, op.type, op.operands[0].type)


def _insert_typing(op: Operation) -> None:
    _require_part(op, *op.operand_types)
    require_same(op.operands[1].type, op.type)


_POSITION = (Count("pos"),)


@op(
    "vector.scalable.extract",
    Form("$0[$pos] $attrs : $R from $T0", _extract_typing, 1, 1, _POSITION),
    since=16,
)
def extract(m: Machine, source: Lanes) -> Lanes:
    """A part that does not fit gives poison, as in LLVM."""
    end = m["pos"] + lane_count(m.op.type)
    return source[m["pos"] : end] if end <= len(source) else m.poison(m.op.type)


@op(
    "vector.scalable.insert",
    Form("$0, $1[$pos] $attrs : $T0 into $R", _insert_typing, 2, 1, _POSITION),
    since=16,
)
def insert(m: Machine, part: Lanes, dest: Lanes) -> Lanes:
    end = m["pos"] + len(part)
    return dest[: m["pos"]] + part + dest[end:] if end <= len(dest) else m.poison(m.op.type)


def at_vscale(placed: Placed, scale: int, table: OpTable[OpDef]) -> Placed:
    """The function and its callees, with vectors of fixed length. Raises `Unsupported`."""
    fixer = _Fixer(scale, table)
    fixed: dict[Any, Function] = {each: fixer.function(each) for each in placed.with_callees()}
    *outer, module = placed.modules
    items = tuple(fixed.get(item, item) for item in module.items)
    return Placed(fixed[placed.function], (*outer, replace(module, items=items)))


class _Fixer:
    def __init__(self, scale: int, table: OpTable[OpDef]) -> None:
        self.scale, self.table = scale, table
        self.fixed: dict[Value, Value] = {}

    def function(self, function: Function) -> Function:
        self.fixed = {x: Value(self.type(x.type), x.name) for x in function.values()}
        types = tuple(map(self.type, function.result_types))
        return replace(function, body=self.region(function.body), result_types=types)

    def type(self, type: Type) -> Type:
        if isinstance(type, TensorType | MemRefType):
            return replace(type, element=self.type(type.element))
        if isinstance(type, VectorType):
            return VectorType(self.scaled(type.shape, type), type.element)
        return type

    def scaled(self, sizes: tuple[int, ...], type: Type) -> tuple[int, ...]:
        """Numbers that go with the first axes of a vector."""
        axes = vector(type).scalable
        return tuple(n * self.scale if axis in axes else n for axis, n in enumerate(sizes))

    def values(self, values: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple(self.fixed[value] for value in values)

    def region(self, region: Region) -> Region:
        blocks = (
            Block(self.values(x.arguments), tuple(map(self.op, x.ops))) for x in region.blocks
        )
        return Region(tuple(blocks))

    def op(self, op: Operation) -> Operation:
        operands, results = self.values(op.operands), self.values(op.results)
        if op.name == "vector.vscale":
            number = self.table.create(
                "arith.constant", (), (), value=Constant(INDEX, (self.scale,))
            )
            return replace(number, results=results)
        fixed = replace(
            op,
            operands=operands,
            results=results,
            attributes=self.attributes(op),
            regions=tuple(map(self.region, op.regions)),
            successors=tuple(x._replace(operands=self.values(x.operands)) for x in op.successors),
        )
        changed = any(is_scalable(x.type) for x in op.operands + op.results)
        if changed and not op.name.startswith("vector.scalable."):
            try:
                self.table.ops[op.name].typing(fixed)
            except IllTyped:
                raise Unsupported(f"{op.name} on these scalable vectors") from None
        return fixed

    def attributes(self, op: Operation) -> dict[str, Any]:
        attributes = dict(op.attributes)
        for name, value in op.attributes.items():
            if isinstance(value, Constant) and is_scalable(value.type):
                if len(set(value.lanes)) > 1:
                    raise Unsupported("a scalable constant that is no splat")
                attributes[name] = Constant(self.type(value.type), value.lanes[:1])
        match op.name:
            case "vector.constant_mask" | "vector.extract_strided_slice":
                attributes["sizes"] = self.scaled(op["sizes"], op.type)
            case "vector.scalable.extract":
                [attributes["pos"]] = self.scaled((op["pos"],), op.type)
            case "vector.scalable.insert":
                [attributes["pos"]] = self.scaled((op["pos"],), op.operands[0].type)
        return attributes
