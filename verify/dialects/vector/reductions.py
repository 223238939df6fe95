"""Reductions, along all axes or some."""

from dataclasses import replace

import numpy as np

from verify.dialects.forms import FASTMATH, require_same
from verify.dialects.vector.forms import (
    AT_MOST_FLAT,
    RANKED,
    ChangingDialect,
    has_zero_rank,
    require_result,
    vector,
    vector_or_scalar,
)
from verify.dialects.vector.kinds import Kind, combined, require_fitting_kind, rounds
from verify.ir.errors import Unsupported
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers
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
    # Where the order cannot matter, that of the SPIR-V lowering gives the same terms as it does.
    return (combined(m, accumulator + source if rounds(m.op) else source + accumulator),)


def _multi_reduction_typing(op: Operation) -> None:
    source = vector(op.operands[0].type, RANKED)
    kept = tuple(size for axis, size in enumerate(source.shape) if axis not in op["dims"])
    require_result(op, vector_or_scalar(kept, source.element))
    require_same(op.type, *op.operand_types[1:])


@op(
    "vector.multi_reduction",
    Form(
        "$kind, $* $attrs $dims : $T0 to $R",
        _multi_reduction_typing,
        range(1, 3),
        attributes=(Kind("kind"), Integers("dims", keys=("reduction_dims",), dense_since=20)),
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
    groups = parts(gather(source, numbers), len(source) // lane_count(m.op.type))
    return tuple(combined(m, accumulator[n : n + 1] + group) for n, group in enumerate(groups))
