"""Allocations and views. A view emits nothing: it is another layout over the same pointer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod

from verify.ir.attributes import Symbol
from verify.ir.program import Operation, Value
from verify.ir.types import DYNAMIC, I32, MemRefType, PointerType, lane_count
from verify.lowering.builder import Builder
from verify.lowering.descriptors import Descriptor
from verify.lowering.environment import Declined
from verify.lowering.numbers import Number, as_value, known, multiply
from verify.lowering.pattern import pattern
from verify.lowering.patterns.positions import choose
from verify.lowering.storage import FUNCTION, own_storage, pointer_type, shared_storage
from verify.lowering.structure import Values
from verify.lowering.type_converter import MAX_PARTS


def _filled(emit: Builder, written: Sequence[int], dynamic: Iterator[Value]) -> tuple[Number, ...]:
    return tuple(known(emit, next(dynamic)) if n == DYNAMIC else n for n in written)


def _static_type(op: Operation, sizes: Sequence[Value], emit: Builder) -> MemRefType:
    assert isinstance(op.type, MemRefType)
    filled = _filled(emit, op.type.shape, iter(sizes))
    shape = tuple(size for size in filled if isinstance(size, int) and size > 0)
    if shape != filled:
        raise Declined(f"a variable needs constant sizes above 0, which {op.type} lacks")
    return replace(op.type, shape=shape)


@pattern("memref.alloca", "memref.alloc")
def allocate(op: Operation, *sizes: Value, emit: Builder) -> Value:
    """No memref leaves the function or its trip of a loop, so one variable serves every trip."""
    type, environment = _static_type(op, sizes, emit), emit.environment
    if prod(type.shape) * lane_count(type.element) > MAX_PARTS:
        raise Declined(f"{type} needs a variable of more than {MAX_PARTS:,} scalars")
    if type.is_workgroup:
        storage = shared_storage(type, environment, emit.exchanged)
        pointer = _global(emit, pointer_type(type, storage, environment))
    else:
        storage = own_storage(type.element, environment)
        held = pointer_type(type, storage, environment)
        pointer = emit.create("Variable", (), held, storage_class=FUNCTION)
    return replace(Descriptor.of(type, pointer, storage, is_argument=False), type=op.type)


def _global(emit: Builder, type: PointerType) -> Value:
    name = f"__workgroup_mem__{len(emit.globals)}"
    emit.globals.append(emit.table.create("spirv.GlobalVariable", (), (), sym_name=name, type=type))
    return emit.create("mlir.addressof", (), type, variable=Symbol(name))


@pattern("memref.dealloc")
def dealloc(op: Operation, buffer: Descriptor, emit: Builder) -> Values:
    if buffer.is_argument:
        raise Declined("SPIR-V cannot free an argument")
    return []


@pattern("memref.cast", "memref.memory_space_cast", "memref.assume_alignment")
def cast(op: Operation, buffer: Descriptor, emit: Builder) -> Value:
    return replace(buffer, type=op.type)


@pattern("memref.rank")
def rank(op: Operation, buffer: Descriptor, emit: Builder) -> Value:
    return emit.constant(I32, len(buffer.sizes))


@pattern("memref.dim")
def dim(op: Operation, buffer: Descriptor, axis: Value, emit: Builder) -> Value:
    axes = range(len(buffer.sizes))
    if isinstance(number := known(emit, axis), int) and number in axes:
        return as_value(emit, buffer.size(number))
    return choose(emit, axis, [as_value(emit, buffer.size(each)) for each in axes] or [axis])


def _bounds(op: Operation, operands: Sequence[Value], emit: Builder) -> list[tuple[Number, ...]]:
    dynamic = iter(operands)
    return [_filled(emit, op[name], dynamic) for name in ("offsets", "sizes", "strides")]


@pattern("memref.reinterpret_cast")
def reinterpret_cast(op: Operation, buffer: Descriptor, *dynamic: Value, emit: Builder) -> Value:
    """The offset counts from the start of the allocation, and replaces the source's."""
    [offset], sizes, strides = _bounds(op, dynamic, emit)
    return replace(buffer, type=op.type, offset=offset, sizes=sizes, strides=strides)


@pattern("memref.subview")
def subview(op: Operation, buffer: Descriptor, *dynamic: Value, emit: Builder) -> Value:
    offsets, sizes, steps = _bounds(op, dynamic, emit)
    kept = _kept_axes(op)
    return replace(
        buffer,
        type=op.type,
        offset=buffer.position(emit, offsets),
        sizes=tuple(sizes[axis] for axis in kept),
        strides=tuple(multiply(emit, buffer.strides[axis], steps[axis]) for axis in kept),
    )


def _kept_axes(op: Operation) -> list[int]:
    """Axes of size 1 may be left out. Their index is 0, so it does not matter which of them are."""
    assert isinstance(op.type, MemRefType)
    axes = iter(enumerate(op["sizes"]))
    return [next(axis for axis, size in axes if size == wanted) for wanted in op.type.shape]


@pattern("memref.transpose")
def transpose(op: Operation, buffer: Descriptor, emit: Builder) -> Value:
    axes = op["permutation"].axes
    sizes, strides = (tuple(row[axis] for axis in axes) for row in (buffer.sizes, buffer.strides))
    return replace(buffer, type=op.type, sizes=sizes, strides=strides)
