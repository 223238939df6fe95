"""Loads, stores and copies. An index out of range is undefined in the source, so none is guarded.

A vector goes lane by lane: a shader cannot cast a pointer, and the lanes may lie apart or packed.
"""

from collections.abc import Sequence
from itertools import product

from verify.ir.program import Operation, Value
from verify.ir.types import DYNAMIC, MemRefType, Type, VectorType, shape_of
from verify.lowering import slots
from verify.lowering.builder import Builder
from verify.lowering.descriptors import Descriptor
from verify.lowering.environment import Declined
from verify.lowering.numbers import Number, add, as_value, known
from verify.lowering.pattern import pattern
from verify.lowering.structure import Values, counted


@pattern("memref.load")
def load(op: Operation, buffer: Descriptor, *index: Value, emit: Builder) -> Value:
    return slots.load(emit, buffer, index)


@pattern("memref.store")
def store(op: Operation, value: Value, buffer: Descriptor, *index: Value, emit: Builder) -> Values:
    slots.store(emit, value, buffer, index)
    return []


def lane_indices(emit: Builder, start: Sequence[Number], vector: Type) -> list[list[Number]]:
    """The index of each lane. A memref may lack the vector's first axes where they have size 1."""
    shape = (1,) * len(start) + shape_of(vector)
    lacked = len(shape) - len(start)
    if any(size != 1 for size in shape[:lacked]):
        raise Declined(f"{vector} has more axes than its memref")
    return [
        [add(emit, known(emit, first), step) for first, step in zip(start, steps, strict=True)]
        for steps in product(*map(range, shape[lacked:]))
    ]


def _holds_vectors(buffer: Descriptor) -> bool:
    return isinstance(buffer.type, MemRefType) and isinstance(buffer.type.element, VectorType)


@pattern("vector.load")
def load_vector(op: Operation, buffer: Descriptor, *start: Value, emit: Builder) -> Value:
    if _holds_vectors(buffer):
        return slots.load(emit, buffer, start)
    lanes = [slots.load(emit, buffer, index) for index in lane_indices(emit, start, op.type)]
    return emit.composite_construct(lanes)


@pattern("vector.store")
def store_vector(
    op: Operation, value: Value, buffer: Descriptor, *start: Value, emit: Builder
) -> Values:
    if _holds_vectors(buffer):
        slots.store(emit, value, buffer, start)
        return []
    indices = lane_indices(emit, start, op.operands[0].type)
    for lane, index in zip(emit.lanes(value), indices, strict=True):
        slots.store(emit, lane, buffer, index)
    return []


@pattern("memref.copy")
def copy(op: Operation, source: Descriptor, to: Descriptor, emit: Builder) -> Values:
    """The two have the same sizes, so either may tell one."""
    if source.pointer is to.pointer:
        raise Declined("a copy within one allocation may overwrite what it has yet to read")

    def axes_after(*index: Value) -> Values:
        axis = len(index)
        if axis == len(source.sizes):
            slots.store(emit, slots.load(emit, source, index), to, index)
            return []
        size = (to if source.sizes[axis] == DYNAMIC else source).size(axis)
        bounds = [as_value(emit, number) for number in (0, size, 1)]
        return counted(emit, bounds, (), lambda counter: axes_after(*index, counter))

    return axes_after()


@pattern("memref.prefetch", "memref.assume_alignment_only")
def hint(op: Operation, *operands: Value, emit: Builder) -> Values:
    return []
