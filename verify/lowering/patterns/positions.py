"""Vector ops that compare lane numbers with values: dynamic positions, masks and `step`.

Out of range, a position gives poison in the source, but VectorExtractDynamic has undefined
behaviour. So lanes are chosen by Select.
"""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from verify.ir.program import Operation, Value
from verify.ir.types import DYNAMIC, I32, INDEX, lane_count, shape_of
from verify.lowering.builder import Builder
from verify.lowering.grids import grid, grids, ungrid
from verify.lowering.pattern import pattern
from verify.lowering.patterns.casts import extend
from verify.lowering.type_converter import vector_of


def choose(emit: Builder, position: Value, options: Sequence[Value]) -> Value:
    """The option at a position, and the first one where there is none."""
    chosen = options[0]
    for number, option in enumerate(options[1:], 1):
        chosen = emit.select(emit.op("IEqual", position, number), option, chosen)
    return chosen


def _position(op: Operation, dynamic: Sequence[Value], emit: Builder) -> list[int | Value]:
    """A coordinate of -1 is poison, so the last row does as well as any."""
    types = op.operand_types[len(op.operands) - len(dynamic) :]
    given = (extend(emit, *each, INDEX, signed=False) for each in zip(dynamic, types, strict=True))
    written = op.attributes.get("position", [DYNAMIC] * len(dynamic))
    return [next(given) if number == DYNAMIC else number for number in written]


def _coordinates(emit: Builder, shape: Sequence[int], axis: int) -> Value:
    """For each lane, how far along the axis it is."""
    along = np.indices(shape)[axis].ravel().tolist()
    return emit.dense(vector_of(len(along), I32), along)


@pattern("vector.extract", "vector.extractelement")
def extract(op: Operation, source: Value, *dynamic: Value, emit: Builder) -> Value:
    [lanes] = grids(op, [source], emit)
    for at in _position(op, dynamic, emit):
        if isinstance(at, Value):
            row = choose(emit, at, [ungrid(emit, row) for row in lanes])
            lanes = grid(emit, row, lanes.shape[1:])
        else:
            lanes = lanes[at, ...]
    return ungrid(emit, lanes)


@pattern("vector.insert", "vector.insertelement")
def insert(op: Operation, value: Value, dest: Value, *dynamic: Value, emit: Builder) -> Value:
    """Write all along each dynamic axis, then put back the lanes at other coordinates."""
    new, lanes = grids(op, [value, dest], emit)
    position = _position(op, dynamic, emit)
    lanes[(*(slice(None) if isinstance(at, Value) else at for at in position), ...)] = new
    result = ungrid(emit, lanes)
    for axis, at in enumerate(position):
        if isinstance(at, Value):
            here = emit.op("IEqual", _coordinates(emit, lanes.shape, axis), at)
            result = emit.select(here, result, dest)
    return result


@pattern("vector.create_mask")
def create_mask(op: Operation, *bounds: Value, emit: Builder) -> Value:
    shape = shape_of(op.type) or (1,)
    below = (
        emit.op("SLessThan", _coordinates(emit, shape, axis), bound)
        for axis, bound in enumerate(bounds)
    )
    return reduce(partial(emit.op, "LogicalAnd"), below)


@pattern("vector.constant_mask")
def constant_mask(op: Operation, emit: Builder) -> Value:
    mask = np.zeros(shape_of(op.type) or (1,), int)
    mask[tuple(map(slice, op["sizes"]))] = 1
    return emit.dense(emit.type(op.type), mask.ravel().tolist())


@pattern("vector.step")
def step(op: Operation, emit: Builder) -> Value:
    return emit.dense(emit.type(op.type), range(lane_count(op.type)))
