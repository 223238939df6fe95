"""Memrefs. Element `offset + Σ index × stride` takes `width` bits, counted from bit `start`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product

from verify.ir.errors import Unsupported
from verify.ir.types import DYNAMIC, MemRefType, Type, lane_types
from verify.records import frozen
from verify.semantics import storage
from verify.semantics.buffers import Buffer, Needs
from verify.semantics.exact import Exact, Range
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index
from verify.terms.term import FALSE, TRUE, Term, all_of, any_of, ite

Reach = Callable[[Index], Term]


def indices(m: Machine, operands: Iterable[Lanes]) -> tuple[Index, Term]:
    """Scalars that make an address or a layout, and whether any of them is poison."""
    lanes = [m.use(lane) for [lane] in operands]
    return tuple(lane.bits for lane in lanes), any_of(lane.poison for lane in lanes)


def index_constant(m: Machine, number: int) -> Term:
    if abs(number) >> m.setup.index_width - 1:
        raise Unsupported(f"{number} as a {m.setup.index_width}-bit index")
    return m.index(number)


def row_major(sizes: Index) -> tuple[Exact, ...]:
    strides = [Exact(1)]
    for size in reversed(sizes):
        strides.append(strides[-1] * size)
    return tuple(reversed(strides[:-1]))


@frozen(eq=False)
class View:
    """`reach` says whether an index within the sizes may be accessed; None stands for "always".

    It is `nested` if its axes have an order in which each stride steps over all the axes within.
    It is `padded` if it has repacked a buffer, and so may use the rest of the last word.
    """

    buffer: Buffer
    element: Type
    width: int
    sizes: Index
    strides: tuple[Exact, ...]
    offset: Exact = Exact()
    start: Exact = Exact()
    reach: Reach | None = None
    nested: bool = True
    padded: bool = False

    @staticmethod
    def contiguous(m: Machine, buffer: Buffer, element: Type, sizes: Index) -> View:
        return View(buffer, element, storage.size_of(m, element), sizes, row_major(sizes))

    def address(self, index: Index) -> Exact:
        position = self.offset
        for coordinate, stride in zip(index, self.strides, strict=True):
            position += stride * coordinate
        return self.start + position * self.width

    def has_index(self, index: Index) -> Term:
        """Whether each coordinate is within its own size."""
        pairs = zip(index, self.sizes, strict=True)
        return all_of(i.ult(size) & ~size.is_negative for i, size in pairs)

    def contains(self, index: Index) -> Term:
        return self.has_index(index) & self.reach(index) if self.reach else self.has_index(index)

    def reach_by(self, place: Callable[[Index], Index]) -> Reach | None:
        """The reach of another view of these elements, whose index has that place in this one."""
        reach = self.reach
        return (lambda index: reach(place(index))) if reach else None

    def contains_all(self) -> Term:
        """Addresses are linear in the index, so the corners tell."""
        if not self.reach:
            return TRUE
        ends = (dict.fromkeys((size.like(0), size - 1)) for size in self.sizes)
        return self.is_empty | all_of(map(self.reach, product(*ends)))

    @property
    def is_empty(self) -> Term:
        return any_of(size.sle(0) for size in self.sizes)

    @property
    def shape(self) -> tuple[int, ...]:
        """With `DYNAMIC` for each size that is not a constant."""
        return tuple(DYNAMIC if x.value is None else Exact.of(x).constant for x in self.sizes)

    def ranges(self, index: Index) -> dict[Term, Range]:
        """What is known of an index that is within the sizes."""
        pairs = zip(index, self.sizes, strict=True)
        return {i: (0, max(Exact.of(size).range()[1] - 1, 0)) for i, size in pairs}

    def needs(self, m: Machine, index: Index, *, write: bool = False) -> Needs:
        return self.buffer.needs(m, self.contains(index), write=write)

    def read(self, m: Machine, index: Index) -> Lanes:
        """Unchecked."""
        return self.buffer.read(m, self.address(index), self.element)

    def load(self, m: Machine, index: Index, guard: Term = TRUE) -> Lanes:
        """Where the guard does not hold there is no access, and the value means nothing."""
        self.needs(m, index).require(m, guard)
        return self.read(m, index)

    def store(self, m: Machine, index: Index, value: Lanes, guard: Term = TRUE) -> None:
        if [lane.bits.width for lane in value] != [m.width(x) for x in lane_types(self.element)]:
            raise TypeError(f"cannot store those lanes as {self.element}")
        self.store_each(m, [(guard, index, value)])

    def store_each(self, m: Machine, elements: Sequence[tuple[Term, Index, Lanes]]) -> None:
        """Each value at its index, where its guard holds, in order."""
        for guard, index, _ in elements:
            self.needs(m, index, write=True).require(m, guard)
        values = ((guard, self.address(index), value) for guard, index, value in elements)
        self.buffer.write(m, values, self.element)

    def poisoned(self, condition: Term) -> View:
        """It may still be passed around, but not accessed."""
        return self if condition is FALSE else replace(self, buffer=self.buffer.poisoned(condition))

    def with_layout_checked(self) -> View:
        """With `nested` as far as the strides show it."""
        if self.strides == row_major(self.sizes):
            return replace(self, nested=True)
        axes = [(x, n) for x, n in zip(self.strides, self.sizes, strict=True) if n.value != 1]
        nested, inner = True, Exact()
        for stride, size in sorted(axes, key=lambda axis: axis[0].range()[0]):
            nested &= stride.range()[0] > inner.range()[1]
            inner += (Exact.of(size) - 1) * stride
        return replace(self, nested=nested)

    def within_allocation(self) -> View:
        """With the allocation as its only bound."""

        def reach(index: Index) -> Term:
            return self.buffer.holds(
                self.address(index), self.width, self.padded, self.ranges(index)
            )

        return replace(self, reach=reach)

    def as_type(self, m: Machine, type: MemRefType) -> View:
        """With the static parts of a type, which compilers rely on. It is poison if they lie."""
        if len(type.shape) != len(self.sizes):
            return unusable(m, type)
        pairs = zip(type.shape, self.sizes, strict=True)
        sizes = tuple(have if want == DYNAMIC else index_constant(m, want) for want, have in pairs)
        wanted = type.strides if type.layout else row_major(sizes)
        strides = tuple(map(_preferred, wanted, self.strides))
        offset = _preferred(type.offset, self.offset)
        moved = ~offset.equals(self.offset)
        for size, new, old in zip(sizes, strides, self.strides, strict=True):
            moved |= size.ne(1) & ~new.equals(old)
        resized = any_of(map(Term.ne, sizes, self.sizes))
        view = replace(self, sizes=sizes, strides=strides, offset=offset)
        return view.poisoned(resized | moved & ~self.is_empty)

    def merged(self, condition: Term, other: View) -> View:
        if len(self.sizes) != len(other.sizes):
            raise Unsupported("a choice between memrefs of different ranks")

        def reach(index: Index) -> Term:
            return ite(condition, *(x.reach(index) if x.reach else TRUE for x in (self, other)))

        return View(
            self.buffer.merged(condition, other.buffer),
            self.element,
            self.width,
            tuple(ite(condition, a, b) for a, b in zip(self.sizes, other.sizes, strict=True)),
            tuple(a.where(condition, b) for a, b in zip(self.strides, other.strides, strict=True)),
            self.offset.where(condition, other.offset),
            self.start.where(condition, other.start),
            self.reach if self.reach is other.reach else reach,
            self.nested and other.nested,
            self.padded or other.padded,
        )


def _preferred(declared: int | Exact, computed: Exact) -> Exact:
    return computed if declared == DYNAMIC else Exact.of(declared)


def unusable(m: Machine, type: MemRefType) -> View:
    """A memref that is poison."""
    sizes = tuple(index_constant(m, 0 if size == DYNAMIC else size) for size in type.shape)
    return View.contiguous(m, Buffer((), TRUE), type.element, sizes)


def index_in(m: Machine, operands: Iterable[Lanes]) -> Index:
    """The index of an access."""
    index, poison = indices(m, operands)
    m.undefined_if(poison, "an index that is poison")
    return index
