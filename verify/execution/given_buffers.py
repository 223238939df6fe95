"""Buffers with given contents, and what they hold after a run."""

from math import prod

from verify.ir.types import DYNAMIC, MemRefType, PointerType, TensorType, Type, lane_count
from verify.semantics import allocations, fills, storage
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.given import Layout, given
from verify.semantics.lanes import Lanes, parts
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Lifetime
from verify.semantics.pointers import Pointer
from verify.semantics.recasts import Reference
from verify.semantics.tensors import Tensor, every_index
from verify.semantics.views import View
from verify.terms.term import TRUE


def as_tensor(m: Machine, type: Type) -> TensorType:
    """The type of a buffer's contents. A pointer has a flat list of scalars."""
    if isinstance(type, MemRefType):
        return TensorType(type.shape, type.element)
    return TensorType((DYNAMIC,), allocations.cell_type(m, type))


def holding(m: Machine, name: str, type: Type, shape: tuple[int, ...], lanes: Lanes) -> Reference:
    """A dynamic offset is 0, and dynamic strides leave no gaps."""
    if isinstance(type, PointerType):
        scalar = allocations.cell_type(m, type)
        bits = Exact(len(lanes) * storage.size_of(m, scalar))
        allocation = Allocation(bits, Lifetime.ARGUMENT, allocations.listed(m, lanes, scalar))
        view = View.contiguous(m, Buffer.of(allocation), scalar, (m.index(len(lanes)),))
        return Pointer(view.buffer, view=view)
    assert isinstance(type, MemRefType)
    strides, step = list[Exact](), 1
    for size, stride in reversed(list(zip(shape, type.strides, strict=True))):
        step = step if stride == DYNAMIC else stride
        strides.insert(0, Exact(step))
        step *= max(size, 1)
    offset = Exact(0 if type.offset == DYNAMIC else type.offset)
    layout = Layout(tuple(map(m.index, shape)), tuple(strides), offset)
    view = given(m, name, type, layout)
    if prod(shape):
        elements = zip(every_index(m, shape), parts(lanes, lane_count(type.element)), strict=True)
        view.store_each(m, [(TRUE, index, element) for index, element in elements])
    return view


def contents(m: Machine, value: Reference) -> Tensor:
    view = value if isinstance(value, View) else value.view
    assert view
    return Tensor(view.sizes, fills.contents(m, view))
