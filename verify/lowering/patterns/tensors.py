"""Static tensors, as flat arrays. An element that is too long a vector fills several slots.

An index out of range is undefined behaviour in the source, so an AccessChain needs no guard.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from verify.ir.program import Operation, Value
from verify.ir.types import (
    DYNAMIC,
    I32,
    ArrayType,
    PointerType,
    Type,
    element_of,
    lane_count,
    shape_of,
)
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.numbers import Number, scaled
from verify.lowering.pattern import pattern
from verify.lowering.patterns.positions import choose
from verify.lowering.type_converter import MAX_UNROLLED


def _slot_type(emit: Builder, tensor: Type) -> Type:
    array = emit.type(tensor)
    assert isinstance(array, ArrayType)
    return array.element


def _slots(emit: Builder, element: Value, tensor: Type) -> list[Value]:
    """An element of the tensor, cut to fit its array."""
    slot = _slot_type(emit, tensor)
    if slot == element.type:
        return [element]
    lanes, length = emit.lanes(element), lane_count(slot)
    return [emit.gather(slot, lanes[at : at + length]) for at in range(0, len(lanes), length)]


@pattern("tensor.splat")
def splat(op: Operation, element: Value, emit: Builder) -> Value:
    return emit.join(emit.type(op.type), _slots(emit, element, op.type) * prod(shape_of(op.type)))


@pattern("tensor.from_elements")
def from_elements(op: Operation, *elements: Value, emit: Builder) -> Value:
    slots = [slot for element in elements for slot in _slots(emit, element, op.type)]
    return emit.join(emit.type(op.type), slots)


cast = pattern("tensor.cast")(lambda op, tensor, emit: tensor)


@pattern("tensor.dim")
def dim(op: Operation, tensor: Value, axis: Value, emit: Builder) -> Value:
    sizes = shape_of(op.operands[0].type) or (0,)
    return choose(emit, axis, [emit.constant(I32, size) for size in sizes])


def _places(emit: Builder, tensor: Type, indices: Iterable[Sequence[Number]]) -> list[Number]:
    """The slots of the elements at the indices."""
    width = lane_count(element_of(tensor)) // lane_count(_slot_type(emit, tensor))
    places: list[Number] = []
    for index in indices:
        flat: Number = 0
        for coordinate, size in zip(index, shape_of(tensor), strict=True):
            if isinstance(coordinate, int) and coordinate not in range(size):
                raise Declined(f"a slice reaches past the end of {tensor}")
            flat = scaled(emit, flat, size, coordinate)
        places += (scaled(emit, flat, width, slot) for slot in range(width))
    return places


def _in_memory(emit: Builder, array: Value, places: Iterable[Number]) -> tuple[Value, list[Value]]:
    """A variable that holds the array, and pointers to the places. Only so can an index vary."""
    assert isinstance(array.type, ArrayType)
    variable = emit.create("Variable", (), PointerType(array.type), storage_class="Function")
    emit.create("Store", (variable, array))
    indices = (emit.constant(I32, at) if isinstance(at, int) else at for at in places)
    pointer = PointerType(array.type.element)
    return variable, [emit.create("AccessChain", (variable, at), pointer) for at in indices]


def _load(emit: Builder, pointer: Value) -> Value:
    assert isinstance(pointer.type, PointerType)
    return emit.create("Load", [pointer], pointer.type.element)


def _known(places: Sequence[Number]) -> list[int]:
    """The places, if none of them varies."""
    known = [at for at in places if isinstance(at, int)]
    return known if len(known) == len(places) else []


def _read(emit: Builder, array: Value, places: Sequence[Number]) -> list[Value]:
    if known := _known(places):
        return [emit.parts(array)[at] for at in known]
    return [_load(emit, pointer) for pointer in _in_memory(emit, array, places)[1]]


def _write(emit: Builder, array: Value, places: Sequence[Number], slots: Sequence[Value]) -> Value:
    if known := _known(places):
        for at, slot in zip(known, slots, strict=True):
            array = emit.create("CompositeInsert", (slot, array), array.type, indices=(at,))
        return array
    variable, pointers = _in_memory(emit, array, places)
    for pair in zip(pointers, slots, strict=True):
        emit.create("Store", pair)
    return _load(emit, variable)


@pattern("tensor.extract")
def extract(op: Operation, tensor: Value, *index: Value, emit: Builder) -> Value:
    slots = _read(emit, tensor, _places(emit, op.operands[0].type, [index]))
    return emit.gather(emit.type(op.type), (lane for slot in slots for lane in emit.lanes(slot)))


@pattern("tensor.insert")
def insert(op: Operation, element: Value, dest: Value, *index: Value, emit: Builder) -> Value:
    return _write(emit, dest, _places(emit, op.type, [index]), _slots(emit, element, op.type))


def _slice(op: Operation, whole: Type, dynamic: Iterable[Value], emit: Builder) -> list[Number]:
    """The slots of a slice. Its type is static, so its sizes are."""
    if prod(op["sizes"]) > MAX_UNROLLED:
        raise Declined(f"{op.name} has more than {MAX_UNROLLED:,} elements to unroll")
    given = iter(dynamic)
    offsets = [next(given) if number == DYNAMIC else number for number in op["offsets"]]
    strides = [next(given) if number == DYNAMIC else number for number in op["strides"]]
    axes = (
        [scaled(emit, stride, step, offset) for step in range(size)]
        for offset, size, stride in zip(offsets, op["sizes"], strides, strict=True)
    )
    return _places(emit, whole, product(*axes))


@pattern("tensor.extract_slice")
def extract_slice(op: Operation, source: Value, *dynamic: Value, emit: Builder) -> Value:
    slots = _read(emit, source, _slice(op, op.operands[0].type, dynamic, emit))
    return emit.join(emit.type(op.type), slots)


@pattern("tensor.insert_slice")
def insert_slice(op: Operation, part: Value, dest: Value, *dynamic: Value, emit: Builder) -> Value:
    return _write(emit, dest, _slice(op, op.type, dynamic, emit), emit.parts(part))
