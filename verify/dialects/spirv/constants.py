"""Constants and undefined values."""

from dataclasses import replace
from typing import Any

from verify.dialects.arith import moves
from verify.dialects.forms import require_same
from verify.dialects.spirv.forms import (
    checked,
    gives_no_aggregate,
    new_dialect,
    part_type,
    spirv_types,
)
from verify.ir.attributes import Attribute, Constant
from verify.ir.errors import MAX_LANES, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import DenseElements
from verify.ir.text.syntax import Form, Spelling
from verify.ir.types import (
    ArrayType,
    StructType,
    TensorType,
    Type,
    VectorType,
    lane_count,
    nested_types,
)
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine

dialect = new_dialect()

_STRUCTS_SINCE = 24


class _Listed(Constant):
    """One that was written as a list, as a struct's must be."""


def _row(type: TensorType) -> Type:
    return replace(type, shape=type.shape[1:]) if type.shape[1:] else type.element


class _Value(DenseElements):
    """A list of constants is held as the tensor that has them as its rows."""

    def decode(self, written: Attribute) -> Constant:
        if not isinstance(written, tuple):
            return super().decode(written)
        rows = [self.decode(row) for row in written]
        require(rows, "needs at least one element")
        row = rows[0].type
        if any(other.type != row for other in rows):
            raise Unsupported("a list of constants of different types")
        if lane_count(row) * len(rows) > MAX_LANES:
            raise Unsupported("a list of constants with too many lanes")
        inner = row if isinstance(row, TensorType) else TensorType((), row)
        lanes = tuple(lane for row in rows for lane in row.all_lanes())
        return _Listed(replace(inner, shape=(len(rows), *inner.shape)), lanes)

    def encode(self, value: Any, version: int) -> str:
        type = value.type
        listed = isinstance(value, _Listed) and version >= _STRUCTS_SINCE
        if not (isinstance(type, TensorType) and (listed or isinstance(type.element, VectorType))):
            return str(value)
        row = _row(type)
        lanes, size = value.all_lanes(), lane_count(row)
        rows = (Constant(row, lanes[at : at + size]) for at in range(0, len(lanes), size))
        return f"[{', '.join(self.encode(each, version) for each in rows)}]"


VALUE = _Value("value")


def _fills(written: Type, type: Type) -> bool:
    """Whether a constant of the type `written` is a value of `type`. Arrays are filled flat."""
    if not (isinstance(type, ArrayType) and isinstance(written, TensorType | VectorType)):
        return written == type
    element = next(part for part in nested_types(type) if not isinstance(part, ArrayType))
    return written.element == element and lane_count(written) == lane_count(type)


def _constant_typing(op: Operation) -> None:
    written = op["value"].type
    fits = _fills(written, op.type)
    if isinstance(op.type, StructType) and isinstance(op["value"], _Listed):
        row = _row(written)
        fits = written.shape[0] == len(op.type.members)
        fits = fits and all(_fills(row, member) for member in op.type.members)
    require(fits, f"cannot make a {op.type} of a {written}")


def _is_struct(op: Operation) -> bool:
    return isinstance(op.type, StructType)


def _is_array(op: Operation) -> bool:
    return isinstance(op.type, ArrayType)


def _replicate_typing(op: Operation) -> None:
    written, type = op["value"].type, op.type
    while True:
        if isinstance(type, StructType):
            require_same(*type.members)
        type = part_type(type, 0)
        if _fills(written, type):
            return


_CONSTANT = Form("$value $attrs", _constant_typing, 0, 1, (VALUE,), lambda op: [op["value"].type])
_REPLICATE = Form("[$value] $attrs : $R", _replicate_typing, 0, 1, (VALUE,))


dialect.op("spirv.EXT.ConstantCompositeReplicate", checked(_REPLICATE), since=21)(moves.constant)
dialect.op(
    "spirv.Constant",
    checked(_CONSTANT),
    since=_STRUCTS_SINCE,
    also=[
        Spelling("spirv.Constant", _CONSTANT.template, since=16, when=gives_no_aggregate),
        Spelling("spv.Constant", _CONSTANT.template, until=15, when=gives_no_aggregate),
        Spelling("spirv.Constant", "$value $attrs : $R", since=_STRUCTS_SINCE, when=_is_struct),
        Spelling("spirv.Constant", "$value $attrs : $R", since=16, when=_is_array),
        Spelling("spv.Constant", "$value $attrs : $R", until=15, when=_is_array),
    ],
)(moves.constant)


@dialect.op("spirv.Undef", Form("$attrs : $R", spirv_types, 0))
def undef(m: Machine) -> Lanes:
    return m.undefined(m.op.type)
