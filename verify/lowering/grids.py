"""The lanes of a vector as a numpy array, so that moving them is a matter of indexing."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.ir.program import Operation, Value
from verify.ir.types import Type, lane_count, shape_of
from verify.lowering.builder import Builder
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.type_converter import vector_of

Grid = NDArray[Any]


def numbers(source: Type) -> Grid:
    """The number of each lane, in the shape of a source type."""
    return np.arange(lane_count(source)).reshape(shape_of(source))


def grid(emit: Builder, value: Value, shape: Sequence[int]) -> Grid:
    return np.array(emit.lanes(value), object).reshape(shape)


def ungrid(emit: Builder, lanes: Grid | Value) -> Value:
    scalars = np.ravel(np.array(lanes, object)).tolist()
    return emit.gather(vector_of(len(scalars), scalars[0].type), scalars)


def grids(op: Operation, operands: Sequence[Value], emit: Builder) -> list[Grid]:
    """Each operand in the shape that it has in the source."""
    pairs = zip(operands, op.operand_types, strict=False)
    return [grid(emit, value, shape_of(type)) for value, type in pairs]


def moving(*names: str) -> Callable[[Callable[..., Any]], Pattern]:
    """Lift a function from the op and its operands' grids to a grid, or to a list of them."""

    def lift(move: Callable[..., Any]) -> Pattern:
        @pattern(*names)
        def lifted(op: Operation, *operands: Value, emit: Builder) -> list[Value]:
            moved = move(op, *grids(op, operands, emit))
            return [ungrid(emit, each) for each in (moved if isinstance(moved, list) else [moved])]

        return lifted

    return lift
