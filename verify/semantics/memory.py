"""Allocations, and what they hold on one path of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import field
from enum import StrEnum, auto
from functools import reduce
from math import gcd
from typing import NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.program import Operation
from verify.ir.types import Type
from verify.records import cached_property, dataclass
from verify.semantics import writes
from verify.semantics.budget import Budget
from verify.semantics.exact import Exact, twos
from verify.semantics.lanes import Lane
from verify.semantics.writes import CellNumber, Fill, Layer, Log, either
from verify.terms.term import FALSE, TRUE, Term, all_of, any_of, concat, const, ite

WORD = 32
_LEAST_SPAN = 8  # Leaves a bit to number the widest cells.
_MAX_COMPARED = 32  # Writes, when a state is compared with an earlier one.


class Lifetime(StrEnum):
    ARGUMENT = auto()
    GLOBAL = auto()
    HEAP = auto()
    STACK = auto()


@dataclass(eq=False)
class Initial:
    """Cells that are made up as they are read, and are the same wherever their addresses are."""

    unit: int
    make: Callable[[Exact, int], Lane]  # From an address, and the bits of it that count.
    read: dict[CellNumber, Lane] = field(default_factory=dict)
    _made: list[tuple[CellNumber, dict[int, Lane]]] = field(default_factory=list)
    is_function: bool = False  # Whether `make` gives one value for one address by itself.

    def at(self, address: Exact, span: int, budget: Budget) -> Lane:
        cell = CellNumber.at(address, self.unit, span)
        if cell not in self.read:
            lane = made = self.make(address, span)
            for like, earlier in reversed(self._made):
                for same, seen in cell.among(like, earlier):
                    budget.spend()
                    lane = either(same, seen, lane)
            if not self.is_function:
                if not self._made or self._made[-1][0].base is not cell.base:
                    self._made.append((cell, {}))
                self._made[-1][1][cell.offset] = made
            self.read[cell] = lane
        return self.read[cell]


@dataclass(eq=False)
class Allocation:
    """`size` bits. Without `initial` contents, what is unwritten is poison.

    The two runs of a pair share the allocations that they are given, and not what they write.
    """

    size: Exact
    lifetime: Lifetime
    initial: Initial | None = None
    read_only: bool = False
    most: int | None = None  # A bound on the size, where one is known beyond its terms.
    scalar: Type | None = None  # What its cells are compared as, if it is a global and observed.
    may_stay: bool = False  # Whether a target need not free it, as after a `realloc`.
    invariant: bool = False  # Whether a load on either side has said that it never changes.

    @property
    def is_local(self) -> bool:
        return self.lifetime in (Lifetime.HEAP, Lifetime.STACK)

    @cached_property
    def span(self) -> int:
        """The bits of an address."""
        most = self.size.range()[1] if self.most is None else self.most
        return max((most - 1).bit_length(), _LEAST_SPAN)

    @cached_property
    def padded_size(self) -> Exact:
        """In whole words."""
        if self.size.step % WORD == 0:
            return (self.size + (WORD - 1)) // WORD * WORD
        unit = gcd(self.size.alignment, WORD)
        rounded = (self.size // unit + (WORD // unit - 1)).bits(self.span - twos(unit) + 1)
        return Exact.unsigned(rounded.lshr(twos(WORD // unit))) * WORD

    def cells(self, address: Exact, width: int, unit: int) -> list[Exact]:
        """The starts of the cells of `unit` bits in which a cell of `width` bits lies."""
        piece = gcd(width, unit)
        return [self._around(address + k, piece, unit)[0] for k in range(0, width, piece)]

    def read(self, log: Log, address: Exact, width: int, budget: Budget) -> Lane:
        """Bits with any poison among them are poison."""
        unit = gcd(address.alignment, width)
        return _whole([self._cell(log, address + k, unit, budget) for k in range(0, width, unit)])

    def _cell(self, log: Log, address: Exact, width: int, budget: Budget) -> Lane:
        hits: list[tuple[Term, Lane]] = []
        while log and log.unit % width == 0 and not (hits and hits[-1][0] is TRUE):
            start, part = self._around(address, width, log.unit)
            for guard, lane in self._hits(log, start):
                budget.spend()
                hits.append((guard, part(lane)))
            log = log.below
        if hits and hits[-1][0] is TRUE:
            lane = hits.pop()[1]
        elif (under := log or self.initial) is None:
            lane = Lane(const(0, width), TRUE)
        elif isinstance(under, Initial) and under.unit % width == 0:
            start, part = self._around(address, width, under.unit)
            lane = part(under.at(start, self.span, budget))
        else:
            unit = gcd(under.unit, width)
            starts = (address + k for k in range(0, width, unit))
            lane = _whole([self._cell(log, start, unit, budget) for start in starts])
        for guard, newer in reversed(hits):
            lane = either(guard, newer, lane)
        return lane

    def _hits(self, layer: Layer | Fill, address: Exact) -> Iterator[tuple[Term, Lane]]:
        if isinstance(layer, Fill):
            covered, lane = layer.at(address)
            found: Iterable[tuple[Term, Lane]] = [(layer.guard & covered, lane)]
        else:
            cells = CellNumber.at(address, layer.unit, self.span).among(layer.like, layer.writes)
            found = ((same & write.guard, write.lane) for same, write in cells)
        return (hit for hit in found if hit[0] is not FALSE)

    def _around(
        self, address: Exact, width: int, unit: int
    ) -> tuple[Exact, Callable[[Lane], Lane]]:
        """The start of the cell that holds some bits, and how to take them from it."""
        if unit == width:
            return address, lambda lane: lane
        if (unit // width).bit_count() != 1:
            raise Unsupported(f"{width}-bit and {unit}-bit accesses to one buffer")
        if address.step % unit == 0:
            low = address.constant % unit
            return address - low, lambda lane: Lane(lane.bits.extract(low, width), lane.poison)
        number, shift = CellNumber.at(address, width, self.span).number, twos(unit // width)
        start = Exact.unsigned(number.extract(shift, number.width - shift)) * unit
        distance = number.extract(0, shift).zext(unit) * width
        return start, lambda lane: Lane(lane.bits.lshr(distance).extract(0, width), lane.poison)


def _whole(parts: list[Lane]) -> Lane:
    if len(parts) == 1:
        return parts[0]
    bits = reduce(lambda low, high: concat(high, low), (part.bits for part in parts))
    return Lane(bits, any_of(part.poison for part in parts))


class Store(NamedTuple):
    """An op that wrote, for a witness to name. `covers` takes the address of a bit."""

    condition: Term
    op: Operation
    trips: tuple[int, ...]
    allocation: Allocation
    covers: Callable[[int], Term]


class Contents(NamedTuple):
    log: Log = None
    live: Term = TRUE


_UNTOUCHED = Contents()


@dataclass(eq=False, slots=True)
class Memory:
    """It has an entry for each allocation that the path has made or changed."""

    contents: dict[Allocation, Contents] = field(default_factory=dict)

    def __getitem__(self, allocation: Allocation) -> Contents:
        return self.contents.get(allocation, _UNTOUCHED)

    def copy(self) -> Memory:
        return Memory(dict(self.contents))

    def free(self, allocation: Allocation, condition: Term = TRUE) -> None:
        log, live = self[allocation]
        self.contents[allocation] = Contents(log, live & ~condition)

    def joined(self, other: Memory, condition: Term) -> Memory:
        """This where the condition holds, and else the other."""
        contents = other.contents | self.contents
        for allocation in writes.differing(self.contents, other.contents):
            in_both = allocation in self.contents and allocation in other.contents
            a, b = self[allocation], other[allocation]
            if in_both or not allocation.is_local:
                log = writes.joined(condition, a.log, b.log)
                contents[allocation] = Contents(log, ite(condition, a.live, b.live))
        return Memory(contents)

    def same_as(self, earlier: Memory) -> Term:
        """Whether it holds what it held before. In doubt, it does not."""
        return all_of(
            _unchanged(allocation, now, earlier[allocation])
            for allocation, now in self.contents.items()
            if allocation in earlier.contents or not allocation.is_local
        )


def _unchanged(allocation: Allocation, now: Contents, before: Contents) -> Term:
    same = now.live.eq(before.live)
    if writes.identical(now.log, before.log):
        return same
    places: list[tuple[Exact, int]] = []
    for layer in writes.layers(now.log):
        if isinstance(layer, Fill) or len(places) + len(layer.writes) > _MAX_COMPARED:
            return FALSE
        places += [(write.address, layer.unit) for write in layer.writes.values()]
    for address, unit in places:
        a, b = (allocation.read(each.log, address, unit, Budget()) for each in (now, before))
        same &= a.bits.eq(b.bits) & a.poison.eq(b.poison)
    return same
