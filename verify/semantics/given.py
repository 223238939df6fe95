"""The buffers that a caller gives a function: their sizes, layouts and contents are inputs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from operator import add
from typing import NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.types import (
    DYNAMIC,
    MemRefType,
    RuntimeArrayType,
    StructType,
    Type,
)
from verify.semantics import storage
from verify.semantics.allocations import (
    MAX_ELEMENTS,
    arbitrary,
    cell_type,
    element_width,
    extent_of,
    limit_empty,
)
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Lifetime
from verify.semantics.tensors import Index
from verify.semantics.views import View, index_constant, row_major
from verify.terms.term import Term, all_of, any_of, const, variable

_MAX_PERMUTED = 4


class Layout(NamedTuple):
    """Of a memref that a function is given."""

    sizes: Index
    strides: tuple[Exact, ...]
    offset: Exact

    @staticmethod
    def arbitrary(m: Machine, name: str, type: MemRefType) -> "Layout":
        """Samples favour small variables, so those give sizes and strides that a run can use."""
        bits = m.setup.index_width
        width = min(bits - 1, MAX_ELEMENTS.bit_length() - 1)

        def number(static: int, label: str, handy: Callable[[Term], Term]) -> Term:
            if static != DYNAMIC:
                return index_constant(m, static)
            return handy(variable(f"{name}.{label}", width)).zext(bits)

        sizes = tuple(
            number(size, f"size{axis}", lambda x: x ^ 4) for axis, size in enumerate(type.shape)
        )
        if not type.layout:
            return Layout(sizes, row_major(sizes), Exact())
        strides: list[Exact] = []
        handy = 1
        for axis in reversed(range(len(sizes))):
            static, size = type.strides[axis], type.shape[axis]
            strides.insert(
                0, Exact.of(number(static, f"stride{axis}", partial(add, const(handy, width))))
            )
            handy = (4 * handy if static == DYNAMIC else static) * (8 if size == DYNAMIC else size)
        return Layout(sizes, tuple(strides), Exact.of(number(type.offset, "offset", lambda x: x)))

    def keeps_elements_apart(self) -> Term:
        """MLIR asks that no two indices share an element. A type may have said otherwise."""
        axes = [x for x in zip(self.sizes, self.strides, strict=True) if x[1].range()[1] > 0]
        if len(axes) > _MAX_PERMUTED:
            raise Unsupported(f"dynamic strides on more than {_MAX_PERMUTED} axes")

        def nest(order: Sequence[tuple[Term, Exact]]) -> Iterator[Term]:
            inner = Exact()
            for size, stride in order:
                yield size.eq(1) | inner.below(stride)
                inner += (Exact.of(size) - 1) * stride

        empty = any_of(size.eq(0) for size in self.sizes)
        return empty | any_of(all_of(nest(order)) for order in permutations(axes))


def _most_elements(m: Machine) -> int:
    fits = m.setup.index_width == 32 and m.assumes("index-fits")
    return 2**31 - 1 if fits else MAX_ELEMENTS


def given(m: Machine, name: str, type: MemRefType, layout: Layout | None = None) -> View:
    """A memref of the caller's. The run is undefined where no caller could have made it."""
    sizes, strides, offset = layout = layout or Layout.arbitrary(m, name, type)
    extent, width = extent_of(type, sizes, strides, offset), element_width(m, type)
    is_open = DYNAMIC in type.strides or (not type.is_static and 1 < len(sizes) <= _MAX_PERMUTED)
    if type.layout and is_open:
        m.undefined_if(~layout.keeps_elements_apart(), "strides that make elements overlap")
    most = extent.range()[1]
    if extent.parts and most >= 2**31:
        most = min(most, _most_elements(m))
        m.undefined_if(~extent.below(Exact(most + 1)), "a buffer that is too large")
    if len(sizes) > 2 and not type.is_static:
        limit_empty(m, sizes, _most_elements(m))
    size = extent * width
    initial = arbitrary(m, name, cell_type(m, type.element), size)
    allocation = Allocation(size, Lifetime.ARGUMENT, initial, most=most * width)
    view = View(Buffer.of(allocation), type.element, width, sizes, strides, offset)
    if type.layout and not (is_open and all(stride.range()[1] > 0 for stride in strides)):
        view = view.with_layout_checked()
    return view.within_allocation() if any(stride.constant < 0 for stride in strides) else view


def pointee_size(m: Machine, name: str, type: Type, *, open_ended: bool = False) -> Exact:
    """Of the memory behind a pointer. A runtime array at its end has any length."""
    last = type
    while isinstance(last, StructType) and last.members:
        last = last.members[-1]
    size = storage.size_of(m, type)
    if not (open_ended or isinstance(last, RuntimeArrayType)):
        return Exact(size)
    stride = storage.stride_of(m, last) if isinstance(last, RuntimeArrayType) else size
    return Exact.unsigned(variable(f"{name}.size0", 31) ^ 4) * stride + size
