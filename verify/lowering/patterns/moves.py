"""Vector ops that only move lanes, to places that are known."""

from collections.abc import Iterable

import numpy as np

from verify.ir.program import Operation, Value
from verify.ir.types import VectorType, lane_count, shape_of
from verify.lowering.builder import Builder
from verify.lowering.grids import Grid, moving, numbers
from verify.lowering.pattern import pattern


@pattern("vector.broadcast", "vector.splat")
def broadcast(op: Operation, source: Value, emit: Builder) -> Value:
    if not isinstance(source.type, VectorType):
        return emit.composite_construct([source] * lane_count(op.type))
    stretched = np.broadcast_to(numbers(op.operands[0].type), shape_of(op.type))
    return emit.vector_shuffle(source, source, stretched.flat)


def _window(op: Operation, sizes: Iterable[int]) -> tuple[slice, ...]:
    return tuple(slice(at, at + size) for at, size in zip(op["offsets"], sizes, strict=True))


@pattern("vector.extract_strided_slice")
def extract_strided_slice(op: Operation, source: Value, emit: Builder) -> Value:
    """Its typing rule allows no stride but 1."""
    chosen = numbers(op.operands[0].type)[_window(op, op["sizes"])]
    return emit.vector_shuffle(source, source, chosen.flat)


@moving("vector.insert_strided_slice")
def insert_strided_slice(op: Operation, value: Grid, dest: Grid) -> Grid:
    dest[_window(op, (1,) * (dest.ndim - value.ndim) + value.shape)] = value
    return dest


@moving("vector.shuffle")
def shuffle(op: Operation, first: Grid, second: Grid) -> Grid:
    """Row -1 is poison, so the last row does as well as any."""
    return np.concatenate(np.atleast_1d(first, second))[list(op["mask"])]


transpose = moving("vector.transpose")(lambda op, source: source.transpose(op["permutation"]))
interleave = moving("vector.interleave")(lambda op, even, odd: np.stack([even, odd], axis=-1))
deinterleave = moving("vector.deinterleave")(lambda op, both: [both[..., ::2], both[..., 1::2]])
shape_cast = pattern("vector.shape_cast")(lambda op, source, emit: source)
to_elements = pattern("vector.to_elements")(lambda op, source, emit: emit.lanes(source))
from_elements = pattern("vector.from_elements")(
    lambda op, *elements, emit: emit.composite_construct(elements)
)
