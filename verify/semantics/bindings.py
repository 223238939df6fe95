"""The memory that a kernel is given outside its signature: bindings and push constants."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.types import DYNAMIC, I32, MemRefType, RuntimeArrayType, Type
from verify.semantics import allocations, storage
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact, product
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import WORD, Allocation
from verify.semantics.pointers import Pointer
from verify.semantics.views import View, index_constant, index_in, row_major
from verify.terms.term import FALSE, TRUE, Term, any_of, variable

PUSH_CONSTANTS = "push constants"


class Subspan(NamedTuple):
    """A part of a binding that ends before bit `end`, which is at `most` so far."""

    name: str
    type: MemRefType
    end: Exact
    most: int


def binding_name(descriptor_set: int, number: int) -> str:
    return f"binding({descriptor_set}, {number})"


def binding(
    m: Machine,
    number: int,
    type: MemRefType,
    sizes: Sequence[Lanes] = (),
    byte_offset: Lanes | None = None,
    *,
    descriptor_set: int = 0,
    read_only: bool = False,
) -> View:
    """A memref over a binding, with its dynamic `sizes`. A source vouches that it fits there.

    An offset in the type's layout is the same as `byte_offset`, and is not added to it.
    """
    name = binding_name(descriptor_set, number)
    dynamic = iter(index_in(m, sizes))
    shape = tuple(next(dynamic) if n == DYNAMIC else index_constant(m, n) for n in type.shape)
    [offset] = index_in(m, [byte_offset]) if byte_offset else [m.index(0)]
    view = _placed(m, type, shape, offset)
    elements = product(shape)
    if view.strides != row_major(shape):
        elements = sum(
            (x * (n - 1) for x, n in zip(view.strides, type.shape, strict=True)), Exact(1)
        )
    end = view.start + (view.offset + elements) * view.width
    most = end.range()[1]
    if m.is_source:
        m.undefined_if(any_of(x.is_negative for x in (*shape, offset)), "a negative size")
        if end.parts and most >= 2**31 * view.width:
            fits = (m.setup.narrow_index or m.setup.index_width) == 32 and m.assumes("index-fits")
            most = min(most, (2**31 - 1 if fits else allocations.MAX_ELEMENTS) * view.width)
            m.undefined_if(~end.below(Exact(most + 1)), "a buffer that is too large")
    m.record.subspans.append(Subspan(name, type, end, most))
    allocation = m.record.named.get(name) or _of_any_size(m, name, type)
    buffer = replace(Buffer.of(allocation), read_only=TRUE if read_only else FALSE)
    view = replace(view, buffer=buffer, padded=not m.is_source).with_layout_checked()
    if (allocation.size - end).range()[0] >= 0:
        return view
    if m.is_source:
        m.undefined_if(~end.below(allocation.size + 1), "a binding that is too short")
    return view.within_allocation()


def _placed(m: Machine, type: MemRefType, sizes: tuple[Term, ...], offset: Term) -> View:
    """Without its buffer."""
    view = View.contiguous(m, Buffer(()), type.element, sizes)
    usual = view.strides
    if any(n != DYNAMIC and Exact(n) != x for n, x in zip(type.strides, usual, strict=True)):
        if DYNAMIC in (*type.strides, *type.shape) or min(type.strides) < 0:
            raise Unsupported(f"a binding as {type}")
        view = replace(view, strides=tuple(map(Exact, type.strides)))
    scalar = storage.size_of(m, allocations.cell_type(m, type.element))
    unit = view.width if type.offset else scalar
    if unit % storage.BYTE:
        if storage.BYTE % unit and offset.value != 0:
            raise Unsupported(f"a binding as {type}")
        count = Exact.of(offset) * (storage.BYTE // unit)
    else:
        step = unit // storage.BYTE
        m.undefined_if(offset.urem(step).ne(0), "an offset that splits an element")
        count = Exact.of(offset.udiv(step))
    return replace(view, offset=count) if type.offset else replace(view, start=count * unit)


def _of_any_size(m: Machine, name: str, type: MemRefType) -> Allocation:
    scalar = allocations.cell_type(m, type.element)
    m.record.globals.setdefault(name, RuntimeArrayType(scalar))
    size = Exact.unsigned(variable(f"{name}.size0", 31) ^ 4) * WORD
    return allocations.shared(m, name, size, scalar)


def push_constant(m: Machine, byte_offset: int, type: Type, size: int) -> Lanes:
    """A value among the `size` bytes of push constants."""
    m.record.globals.setdefault(PUSH_CONSTANTS, RuntimeArrayType(I32))
    bits = Exact(size * storage.BYTE)
    allocation = allocations.shared(m, PUSH_CONSTANTS, bits, I32, read_only=True)
    return Pointer(Buffer.of(allocation), Exact(byte_offset * storage.BYTE)).load(m, type)
