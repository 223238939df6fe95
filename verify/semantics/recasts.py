"""A buffer under another type: in a signature, or through an unrealized cast."""

from dataclasses import replace
from math import prod

from verify.ir.errors import IllTyped, Unsupported
from verify.ir.types import DYNAMIC, MemRefType, PointerType, Type
from verify.semantics import storage
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.machine import Machine
from verify.semantics.pointers import Pointer
from verify.semantics.views import View, index_constant, row_major, unusable
from verify.terms.term import TRUE, Term

Reference = View | Pointer


def is_reference(type: Type) -> bool:
    return isinstance(type, MemRefType | PointerType)


def poison_reference(m: Machine, type: Type) -> Reference:
    return unusable(m, type) if isinstance(type, MemRefType) else Pointer(Buffer((), TRUE))


def recast(m: Machine, value: Reference, type: Type) -> Reference:
    """The same buffer. A pointer is the start of a memref's allocation."""
    if isinstance(type, PointerType):
        return (
            value if isinstance(value, Pointer) else Pointer(value.buffer, value.start, (), value)
        )
    if not isinstance(type, MemRefType):
        raise IllTyped(f"a buffer cannot be carried in {type}")
    view = value if isinstance(value, View) else value.view
    width = storage.size_of(m, type.element)
    if view and view.width == width and _may_match(view, type):
        return replace(view, buffer=value.buffer, element=type.element).as_type(m, type)
    return _laid_over(m, value, type, width)


def _may_match(view: View, type: MemRefType) -> bool:
    """Whether the type's static numbers, if any, are the view's."""
    if len(view.sizes) != len(type.shape):
        return False
    ours = (*map(Exact.of, view.sizes), *view.strides, view.offset)
    pairs = zip(ours, (*type.shape, *type.strides, type.offset), strict=True)
    return all(want == DYNAMIC or have.parts or have.constant == want for have, want in pairs)


def _laid_over(m: Machine, value: Reference, type: MemRefType, width: int) -> View:
    """With the type's own layout. A leading dynamic size runs to the end of the allocation."""
    dynamic = (*type.shape[1:], *type.strides, type.offset)
    if DYNAMIC in dynamic or (not type.is_static and (type.layout or 0 in type.shape)):
        raise Unsupported(f"a buffer of another shape as {type}")
    start = value.start if isinstance(value, View) else value.address
    sizes = tuple(
        _rows(m, value, start, width * prod(type.shape[1:]))
        if n == DYNAMIC
        else index_constant(m, n)
        for n in type.shape
    )
    strides = tuple(map(Exact, type.strides)) if type.layout else row_major(sizes)
    view = View(value.buffer, type.element, width, sizes, strides, Exact(type.offset), start)
    return replace(view, padded=True).with_layout_checked().within_allocation()


def _rows(m: Machine, value: Reference, start: Exact, width: int) -> Term:
    if len(value.buffer.options) != 1:
        raise Unsupported("the size of one of several buffers")
    [(_, allocation)] = value.buffer.options
    left = allocation.size - start
    if left.alignment % width == 0:
        return (left // width).bits(m.setup.index_width)
    rounded_up = (left + (width - 1)).bits(allocation.span + 1)
    return rounded_up.udiv(width).zext(m.setup.index_width)
