"""Masked accesses. Each lane has its own selection, since one that is off is not accessed."""

from collections.abc import Callable, Sequence

from verify.ir.program import Operation, Value
from verify.ir.types import I1, INDEX, shape_of
from verify.lowering import slots
from verify.lowering.builder import Builder
from verify.lowering.descriptors import Descriptor
from verify.lowering.environment import Declined
from verify.lowering.numbers import Number, add
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.patterns.accesses import lane_indices
from verify.lowering.patterns.casts import extend
from verify.lowering.structure import Values, branch

Index = Sequence[Number]
Places = Callable[[Operation, Values, Value, Builder], Sequence[Index]]
"""The index of each lane, from the operands between the memref and the mask, and from the mask."""


def _moved(emit: Builder, index: Index, step: Number) -> Index:
    if not index:
        raise Declined("a memref without axes has no elements in a row")
    return [*index[:-1], add(emit, index[-1], step)]


def _in_a_row(op: Operation, start: Values, mask: Value, emit: Builder) -> Sequence[Index]:
    return lane_indices(emit, start, op.operands[-1].type)


def _packed(op: Operation, start: Values, mask: Value, emit: Builder) -> Sequence[Index]:
    """In each row, the lanes that are set take consecutive elements."""
    indices: list[Index] = list(_in_a_row(op, start, mask, emit))
    length = shape_of(op.operands[-1].type)[-1]
    for number, is_set in enumerate(emit.lanes(mask), 1):
        if number % length:
            indices[number] = _moved(emit, indices[number - 1], emit.unsigned(is_set, I1))
    return indices


def _scattered(op: Operation, operands: Values, mask: Value, emit: Builder) -> Sequence[Index]:
    *start, offsets = operands
    steps = extend(emit, offsets, op.operands[-3].type, INDEX, signed=True)
    return [_moved(emit, start, step) for step in emit.lanes(steps)]


def masked(name: str, places: Places, access: Callable[..., Values]) -> Pattern:
    """A load takes the lanes of its last operand where the mask is off, and a store stores them."""

    @pattern(name)
    def lower(op: Operation, buffer: Value, *operands: Value, emit: Builder) -> Values:
        if not isinstance(buffer, Descriptor):
            raise Declined(f"no pattern for {name} on a tensor")
        *addressing, mask, vector = operands
        indices = places(op, addressing, mask, emit)
        each = zip(emit.lanes(mask), indices, emit.lanes(vector), strict=True)
        lanes = [lane for row in each for lane in access(emit, buffer, *row)]
        return [emit.composite_construct(lanes)] if lanes else []

    return lower


def _load(emit: Builder, buffer: Descriptor, is_set: Value, index: Index, lane: Value) -> Values:
    return branch(emit, is_set, lambda: [slots.load(emit, buffer, index)], lambda: [lane])


def _store(emit: Builder, buffer: Descriptor, is_set: Value, index: Index, lane: Value) -> Values:
    def store() -> Values:
        slots.store(emit, lane, buffer, index)
        return []

    return branch(emit, is_set, store, lambda: [])


maskedload = masked("vector.maskedload", _in_a_row, _load)
maskedstore = masked("vector.maskedstore", _in_a_row, _store)
expandload = masked("vector.expandload", _packed, _load)
compressstore = masked("vector.compressstore", _packed, _store)
gather = masked("vector.gather", _scattered, _load)
scatter = masked("vector.scatter", _scattered, _store)
