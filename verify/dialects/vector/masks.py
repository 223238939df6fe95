"""Vectors made from their own lane numbers: masks and `step`."""

from collections.abc import Sequence
from itertools import product

from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import is_integer, require_same, result_width
from verify.dialects.vector.forms import FLAT, has_zero_rank, vector
from verify.ir.attributes import storage_width
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import PURE
from verify.ir.types import I1, INDEX, element_of, lane_count, shape_of
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.terms.term import all_of, any_of, const

dialect = ChangingDialect(traits=PURE)
op = dialect.op


def _axes(op: Operation) -> tuple[int, ...]:
    """A 0-D mask takes one bound, as if it had one lane."""
    return shape_of(op.type) or (1,)


def _require_bounds(op: Operation, count: int) -> None:
    require_same(vector(op.type).element, I1)
    require(count == len(_axes(op)), f"needs one bound for each axis of {op.type}")


def _mask(m: Machine, bounds: Sequence[Lane]) -> Lanes:
    """A lane is set when each coordinate is below its bound, which is signed."""
    poison = any_of(bound.poison for bound in bounds)
    pairs = zip(bounds, _axes(m.op), strict=True)
    below = [[bound.bits.sgt(n) for n in range(size)] for bound, size in pairs]
    return tuple(Lane(all_of(conditions), poison) for conditions in product(*below))


def _constant_mask_typing(op: Operation) -> None:
    sizes = op["sizes"]
    _require_bounds(op, len(sizes))
    for size, limit in zip(sizes, _axes(op), strict=True):
        require(0 <= size <= limit, f"has the bound {size}, which is out of range")
    for axis in vector(op.type).scalable:
        require(sizes[axis] in (0, _axes(op)[axis]), "cannot set part of a scalable axis")
    require(all(sizes) or not any(sizes), "needs every bound to be 0 if one is")


SIZES = Integers("sizes", keys=("mask_dim_sizes",), dense_since=20)


@op(
    "vector.constant_mask",
    Form("$sizes $attrs : $R", _constant_mask_typing, 0, attributes=(SIZES,)),
    later={14: has_zero_rank},
)
def constant_mask(m: Machine) -> Lanes:
    return _mask(m, [Lane(m.index(size)) for size in m["sizes"]])


def _create_mask_typing(op: Operation) -> None:
    _require_bounds(op, len(op.operands))
    require_same(INDEX, *op.operand_types)


@op(
    "vector.create_mask",
    Form("$* $attrs : $R", _create_mask_typing, ANY_COUNT),
    later={14: has_zero_rank},
)
def create_mask(m: Machine, *bounds: Lanes) -> Lanes:
    return _mask(m, [m.use(bound) for [bound] in bounds])


def _step_typing(op: Operation) -> None:
    element = vector(op.type, FLAT).element
    require(is_integer(element) and storage_width(element) >= 8, f"cannot count in {element}")


@op(
    "vector.step",
    Form("$attrs : $R", _step_typing, 0),
    since=19,
    later={24: lambda op: element_of(op.type) != INDEX},
)
def step(m: Machine) -> Lanes:
    return tuple(Lane(const(n, result_width(m))) for n in range(lane_count(m.op.type)))
