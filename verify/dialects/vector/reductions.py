"""Reductions, along all axes or some."""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import FASTMATH, require_same
from verify.dialects.vector.forms import (
    AT_MOST_FLAT,
    RANKED,
    has_zero_rank,
    require_result,
    sizes_of,
    vector,
    vector_of,
    vector_or_scalar,
)
from verify.dialects.vector.kinds import (
    Kind,
    combined,
    expect_fitting_kind,
    require_fitting_kind,
    rounds,
)
from verify.dialects.vector.masked import combined_in_groups, combined_where
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Count, Integers, Truth
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE
from verify.ir.types import lane_count, shape_of
from verify.semantics.lanes import Lanes, gather, grid, parts
from verify.semantics.machine import Machine

dialect = ChangingDialect(traits=PURE)
op = dialect.op


def _accumulates(op: Operation) -> bool:
    return len(op.operands) == 2


def _reduction_typing(op: Operation) -> None:
    source, *accumulator = op.operand_types
    require_same(vector(source, AT_MOST_FLAT).element, op.type, *accumulator)
    require_fitting_kind(op)


@op(
    "vector.reduction",
    Form(
        "$kind, $* $fastmath $attrs : $T0 into $R",
        _reduction_typing,
        range(1, 3),
        attributes=(Kind("kind", quoted_until=14), replace(FASTMATH, since=18)),
    ),
    later={15: lambda op: _accumulates(op) and not rounds(op), 16: has_zero_rank},
)
def reduction(m: Machine, source: Lanes, accumulator: Lanes = ()) -> Lanes:
    if m.masking:
        return (combined_where(m, accumulator, source, m.masking.lanes),)
    # Where the order cannot matter, that of the SPIR-V lowering gives the same terms as it does.
    return (combined(m, accumulator + source if rounds(m.op) else source + accumulator),)


def _multi_reduction_typing(op: Operation) -> None:
    source = vector(op.operands[0].type, RANKED)
    kept = tuple(size for axis, size in enumerate(sizes_of(source)) if axis not in op["dims"])
    require_result(op, vector_or_scalar(kept, source.element))
    require_same(op.type, *op.operand_types[1:])
    expect_fitting_kind(op)


@op(
    "vector.multi_reduction",
    Form(
        "$kind, $* $fastmath $attrs $dims : $T0 to $R",
        _multi_reduction_typing,
        range(1, 3),
        attributes=(
            Kind("kind"),
            Integers("dims", keys=("reduction_dims",), dense_since=20),
            replace(FASTMATH, since=24),
        ),
    ),
    later={15: _accumulates},
    dropped={15: lambda op: not _accumulates(op)},
)
def multi_reduction(m: Machine, source: Lanes, accumulator: Lanes = ()) -> Lanes:
    shape, axes = shape_of(m.op.operands[0].type), sorted(set(m["dims"]))
    if not set(axes) <= set(range(len(shape))):
        raise Unsupported("vector.multi_reduction along an axis that its operand lacks")
    if not axes:  # MLIR takes this for a no-op, which ignores the accumulator.
        return source
    numbers = np.moveaxis(grid(shape), axes, range(-len(axes), 0))
    size = len(source) // lane_count(m.op.type)
    groups = parts(gather(source, numbers), size)
    if m.masking:
        return combined_in_groups(m, accumulator, groups, gather(m.masking.lanes, numbers))
    return tuple(combined(m, accumulator[n : n + 1] + group) for n, group in enumerate(groups))


def _scan_typing(op: Operation) -> None:
    source, axis = vector(op.operands[0].type, RANKED), op["reduction_dim"]
    require(0 <= axis < len(source.shape), f"has no dimension {axis} in {source}")
    row = vector_of(sizes_of(source)[:axis] + sizes_of(source)[axis + 1 :], source.element)
    require_same(source, op.type)
    require_same(row, op.operands[1].type, op.results[1].type)
    require_fitting_kind(op)


@op(
    "vector.scan",
    Form(
        "$kind, $0, $1 reduction_dim = $reduction_dim, inclusive = $inclusive $attrs : $T0, $T1",
        _scan_typing,
        2,
        2,
        (Kind("kind"), Count("reduction_dim"), Truth("inclusive")),
        infer=lambda op: op.operand_types,
        older=(("$kind, $0, $1 $attrs : $T0, $T1", 22),),
    ),
    since=14,
)
def scan(m: Machine, source: Lanes, initial: Lanes) -> list[Lanes]:
    """An inclusive scan ignores the initial value. The second result is the scan's last step."""
    numbers = np.moveaxis(grid(shape_of(m.op.type)), m["reduction_dim"], 0)
    rows = parts(gather(source, numbers), len(initial))

    def step(total: Lanes, row: Lanes) -> Lanes:
        return tuple(combined(m, pair) for pair in zip(total, row, strict=True))

    totals = list(accumulate(rows if m["inclusive"] else [initial, *rows[:-1]], step))
    lanes = [lane for total in totals for lane in total]
    return [gather(lanes, np.argsort(numbers, axis=None)), totals[-1]]
