"""Writing every element of a memref, at a cost that does not grow with its size."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import permutations
from math import prod

from verify.ir.errors import Unsupported
from verify.ir.types import DYNAMIC
from verify.semantics import storage
from verify.semantics.buffers import note_store
from verify.semantics.exact import Exact, twos
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Contents
from verify.semantics.tensors import Index, every_index
from verify.semantics.views import View, row_major
from verify.semantics.writes import CellNumber, Fill
from verify.terms.term import FALSE, TRUE, Term, all_of, const, ite, variable

MAX_LISTED = 256
"""Up to this many elements, a memref is written element by element."""
_MAX_PERMUTED = 3


def any_index(m: Machine, rank: int) -> Index:
    return tuple(variable(f"result.index{axis}", m.setup.index_width) for axis in range(rank))


def is_listed(view: View) -> bool:
    return DYNAMIC not in view.shape and prod(view.shape) <= MAX_LISTED


def snapshot(m: Machine, view: View) -> Callable[[Index], Lanes]:
    """The elements as they are now, whatever is written later. All of them count as read."""
    view.buffer.needs(m, view.contains_all(), write=False).require(m, ~view.is_empty)
    return contents(m, view)


def contents(m: Machine, view: View) -> Callable[[Index], Lanes]:
    """As `snapshot`, but unchecked."""
    memory = m.state.memory.copy()
    return lambda index: view.buffer.read(m, view.address(index), view.element, memory)


def fill(m: Machine, view: View, element: Callable[[Index], Lanes]) -> None:
    """`element` may be asked later, and for an index out of range, so it reads only snapshots."""
    if is_listed(view):
        view.store_each(m, [(TRUE, index, element(index)) for index in every_index(m, view.shape)])
        return
    view.buffer.needs(m, view.contains_all(), write=True).require(m, ~view.is_empty)
    unit, index = storage.slots(m, view.element)[0].width, any_index(m, len(view.sizes))
    if not view.nested or view.start.alignment % unit or (view.width // unit).bit_count() != 1:
        raise Unsupported(f"{m.op.name} to a large memref with such a layout")
    probes = tuple(view.address(index) + low for low in range(0, view.width, unit))
    for guard, allocation in view.buffer.options:
        at = _filled(m, view, allocation, element)
        log, live = m.state.memory[allocation]
        m.state.memory.contents[allocation] = Contents(
            Fill(unit, guard, at, probes, index, log), live
        )
        note_store(m, allocation, partial(_covers, at, unit))


def _covers(at: Callable[[Exact], tuple[Term, Lane]], unit: int, bit: int) -> Term:
    return at(Exact(bit - bit % unit))[0]


def _filled(
    m: Machine, view: View, allocation: Allocation, element: Callable[[Index], Lanes]
) -> Callable[[Exact], tuple[Term, Lane]]:
    slots = storage.slots(m, view.element)
    unit, first = slots[0].width, view.start + view.offset * view.width

    @cache
    def at(address: Exact) -> tuple[Term, Lane]:
        number = CellNumber.at(address, unit, allocation.span).number
        width = max(number.width, m.setup.index_width)
        number, start = number.zext(width), (first // unit).bits(width)
        found, index = _index_of(m, view, (number - start).lshr(twos(len(slots))))
        covered = found & number.uge(start)
        if covered is FALSE:
            return FALSE, Lane(const(0, unit))
        cells = [(storage.stored(m, *each),) for each in zip(element(index), slots, strict=True)]
        return covered, m.pick(number - start & len(slots) - 1, cells)[0]

    return at


def _index_of(m: Machine, view: View, distance: Term) -> tuple[Term, Index]:
    """Whether an element of the view lies so far after its first, and which."""
    found, index = FALSE, tuple(m.index(0) for _ in view.sizes)
    for order in _orders(view):
        rest, steps = distance, [distance] * len(order)
        for axis in order:
            stride, alone = view.strides[axis].bits(distance.width), view.sizes[axis].eq(1)
            steps[axis] = ite(alone, rest.like(0), rest.udiv(stride))
            rest = ite(alone, rest, rest.urem(stride))
        pairs = zip(steps, view.sizes, strict=True)
        hit = rest.eq(0) & all_of(step.ult(size.zext(step.width)) for step, size in pairs)
        new = tuple(step.zext(m.setup.index_width) for step in steps)
        index = new if found is FALSE else tuple(map(ite, [hit] * len(new), new, index))
        found |= hit
    return found & ~view.is_empty, index


def _orders(view: View) -> Iterable[Sequence[int]]:
    """Those in which the axes may nest, outermost first."""
    axes = range(len(view.sizes))
    if view.strides == row_major(view.sizes):
        return [axes]
    if not any(stride.parts for stride in view.strides):
        return [sorted(axes, key=lambda axis: -view.strides[axis].constant)]
    if len(axes) > _MAX_PERMUTED:
        raise Unsupported(f"filling a memref with dynamic strides on over {_MAX_PERMUTED} axes")
    return permutations(axes)
