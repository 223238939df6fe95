"""Strided slices. Every stride is 1."""

from collections.abc import Sequence

from verify.dialects.forms import require_same
from verify.dialects.vector.forms import RANKED, require_result, sizes_of, vector
from verify.ir.errors import IllTyped, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE
from verify.ir.types import VectorType, shape_of
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes, gather, grid
from verify.semantics.machine import Machine

dialect = Dialect(traits=PURE)

OFFSETS, SIZES, STRIDES = map(Integers, ("offsets", "sizes", "strides"))


def _require_inside(op: Operation, sizes: Sequence[int], whole: VectorType) -> None:
    require(set(op["strides"]) <= {1}, "needs every stride to be 1")
    for offset, size, limit in zip(op["offsets"], sizes, whole.shape, strict=False):
        if not 0 <= offset < offset + size <= limit:
            raise IllTyped(f"has a slice of size {size} at offset {offset}, which {whole} lacks")


def _window(m: Machine, sizes: Sequence[int]) -> tuple[slice, ...]:
    return tuple([slice(at, at + size) for at, size in zip(m["offsets"], sizes, strict=True)])


def _extract_typing(op: Operation) -> None:
    source, sizes = vector(op.operands[0].type, RANKED), op["sizes"]
    require(
        len(op["offsets"]) == len(sizes) == len(op["strides"]) <= len(source.shape),
        "needs equally many offsets, sizes and strides, and at most one of each per axis",
    )
    _require_inside(op, sizes, source)
    for size, whole in zip(sizes, sizes_of(source), strict=False):
        require(size == whole.lanes or not whole.scalable, "cannot take part of a scalable axis")
    shape = (*sizes, *source.shape[len(sizes) :])
    require_result(op, VectorType(shape, source.element, source.scalable))


@dialect.op(
    "vector.extract_strided_slice",
    Form(
        "$0 offsets = $offsets, sizes = $sizes, strides = $strides $attrs : $T0 to $R",
        _extract_typing,
        1,
        attributes=(OFFSETS, SIZES, STRIDES),
        older=(("$0 $attrs : $T0 to $R", 23),),
    ),
)
def extract_strided_slice(m: Machine, source: Lanes) -> Lanes:
    shape, window = shape_of(m.op.operands[0].type), _window(m, m["sizes"])
    return source[window[0]] if window and len(shape) == 1 else gather(source, grid(shape)[window])


def _inserted_sizes(op: Operation) -> tuple[int, ...]:
    """The value fills the last axes, and one position of each axis before them."""
    value, dest = map(shape_of, op.operand_types)
    return (1,) * (len(dest) - len(value)) + value


def _insert_typing(op: Operation) -> None:
    value, dest = (vector(type, RANKED) for type in op.operand_types)
    require_same(dest, op.type)
    require_same(value.element, dest.element)
    require(len(value.shape) <= len(dest.shape), f"cannot insert {value} into {dest}")
    require(len(op["offsets"]) == len(dest.shape), f"needs an offset for each axis of {dest}")
    require(len(op["strides"]) == len(value.shape), f"needs a stride for each axis of {value}")
    _require_inside(op, _inserted_sizes(op), dest)
    for size, whole in zip(reversed(sizes_of(value)), reversed(sizes_of(dest)), strict=False):
        fits = size == whole or not (size.scalable or whole.scalable)
        require(fits, "cannot fill part of a scalable axis")


@dialect.op(
    "vector.insert_strided_slice",
    Form(
        "$0, $1 offsets = $offsets, strides = $strides $attrs : $T0 into $R",
        _insert_typing,
        2,
        attributes=(OFFSETS, STRIDES),
        older=(("$0, $1 $attrs : $T0 into $R", 23),),
    ),
)
def insert_strided_slice(m: Machine, value: Lanes, dest: Lanes) -> Lanes:
    numbers, sizes = grid(shape_of(m.op.type)), _inserted_sizes(m.op)
    numbers[_window(m, sizes)] = len(dest) + grid(sizes)
    return gather(dest + value, numbers)
