"""What a memref or a pointer refers to, and reading and writing it at an address."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import gcd
from typing import NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.types import Type
from verify.records import frozen
from verify.semantics import storage, writes
from verify.semantics.exact import Exact, Ranges
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Contents, Lifetime, Memory, Store
from verify.semantics.writes import Write, either
from verify.terms.term import FALSE, TRUE, Term, any_of, const, ite

WRITTEN_INVARIANT = "an invariant load from a buffer that is written"


class Needs(NamedTuple):
    """What an access needs to be defined."""

    addressed: Term
    in_bounds: Term
    live: Term
    writable: Term = TRUE
    readable: Term = TRUE

    def require(self, m: Machine, guard: Term = TRUE) -> None:
        """Where the guard holds, the run is undefined unless all of it is so."""
        for need, why in zip(self, _UNMET, strict=True):
            if need is not TRUE:
                m.undefined_if(guard & ~need, why)


_UNMET = (
    "an address that is poison",
    "an access out of bounds",
    "an access to freed memory",
    "a write to read-only memory",
    "a read of write-only memory",
)


@frozen(eq=False, slots=True)
class Buffer:
    """One of several allocations, each under its condition. If it is not poison, just one holds."""

    options: tuple[tuple[Term, Allocation], ...]
    poison: Term = FALSE
    read_only: Term = FALSE  # Through this reference, whatever the allocation allows.
    write_only: Term = FALSE

    @staticmethod
    def of(allocation: Allocation) -> Buffer:
        return Buffer(((TRUE, allocation),))

    def poisoned(self, condition: Term) -> Buffer:
        return self if condition is FALSE else replace(self, poison=self.poison | condition)

    def is_(self, allocation: Allocation) -> Term:
        return self.has(lambda each: TRUE if each is allocation else FALSE)

    def has(self, property: Callable[[Allocation], Term]) -> Term:
        answers = [(guard, property(allocation)) for guard, allocation in self.options]
        if all(answer is TRUE for _, answer in answers):
            return TRUE if answers else FALSE
        return any_of(guard & answer for guard, answer in answers)

    def merged(self, condition: Term, other: Buffer) -> Buffer:
        allocations = dict.fromkeys(x for _, x in self.options + other.options)
        options = tuple((ite(condition, self.is_(x), other.is_(x)), x) for x in allocations)
        read_only = ite(condition, self.read_only, other.read_only)
        write_only = ite(condition, self.write_only, other.write_only)
        return Buffer(options, ite(condition, self.poison, other.poison), read_only, write_only)

    def holds(self, address: Exact, width: int, padded: bool, known: Ranges | None = None) -> Term:
        """Whether some bits lie in the allocation, or in its last word if that is `padded`."""

        def inside(allocation: Allocation) -> Term:
            size = allocation.padded_size if padded else allocation.size
            unit = gcd(address.alignment, size.alignment, width) or 1
            first, limit = address // unit, size // unit
            last = first + (width // unit - 1)
            return first.below(limit, known) & last.below(limit, known)

        return self.has(inside)

    def needs(self, m: Machine, in_bounds: Term, *, write: bool) -> Needs:
        live = self.has(lambda allocation: m.state.memory[allocation].live)
        if not write:
            return Needs(~self.poison, in_bounds, live, readable=~self.write_only)
        writable = self.has(lambda allocation: FALSE if allocation.read_only else TRUE)
        return Needs(~self.poison, in_bounds, live, writable & ~self.read_only)

    def outlives(self, m: Machine) -> Term:
        """Whether the caller may access it, once the function has returned."""

        def lasts(allocation: Allocation) -> Term:
            return (
                FALSE if allocation.lifetime == Lifetime.STACK else m.state.memory[allocation].live
            )

        return ~self.poison & self.has(lasts)

    def read(self, m: Machine, address: Exact, type: Type, memory: Memory | None = None) -> Lanes:
        """From the current memory, unless given another. It does not mind the bounds."""
        memory, lanes = memory or m.state.memory, []
        for slot in storage.slots(m, type):
            bits, poison, _ = self._bits(m, memory, address + slot.start, slot.width)
            lanes.append(m.poison_if(poison, Lane(storage.loaded(m, bits, slot.type))))
        return tuple(lanes)

    def _bits(self, m: Machine, memory: Memory, address: Exact, width: int) -> Lane:
        m.budget.spend()
        lane = Lane(const(0, width), TRUE)
        for number, (guard, allocation) in enumerate(self.options):
            found = allocation.read(memory[allocation].log, address, width, m.budget)
            lane = either(guard, found, lane) if number else found
        return lane

    def write(self, m: Machine, values: Iterable[tuple[Term, Exact, Lanes]], type: Type) -> None:
        """Each value at its address, where its guard holds, in order."""
        slots = storage.slots(m, type)
        cells = [
            cell
            for guard, address, lanes in values
            if guard is not FALSE
            for slot, lane in zip(slots, lanes, strict=True)
            for cell in _aligned(guard, storage.stored(m, lane, slot), address + slot.start)
        ]
        m.budget.spend(len(cells))
        for chosen, allocation in self.options:
            mine = cells if chosen is TRUE else [x._replace(guard=chosen & x.guard) for x in cells]
            log, live = m.state.memory[allocation]
            for unit, run in groupby(mine, lambda cell: cell.lane.bits.width):
                log = writes.written(log, unit, allocation.span, list(run))
            m.state.memory.contents[allocation] = Contents(log, live)
            note_store(m, allocation, partial(_covers, mine))

    def free(self, m: Machine) -> None:
        freeable = (Lifetime.HEAP, Lifetime.ARGUMENT)
        owned = self.has(lambda each: TRUE if each.lifetime in freeable else FALSE)
        m.undefined_if(self.poison, "an address that is poison")
        m.undefined_if(~owned, "freeing what is on the stack or global")
        m.undefined_if(~self.has(lambda each: m.state.memory[each].live), "freeing a buffer twice")
        for guard, allocation in self.options:
            m.state.memory.free(allocation, guard)


def note_store(m: Machine, allocation: Allocation, covers: Callable[[int], Term]) -> None:
    if allocation.invariant:
        raise Unsupported(WRITTEN_INVARIANT)
    m.record.stores.append(Store(m.state.path, m.op, m.trips, allocation, covers))


def _aligned(guard: Term, lane: Lane, address: Exact) -> Iterator[Write]:
    """In cells that are narrow enough for the address to be a multiple of their width."""
    unit = gcd(address.alignment, lane.bits.width)
    for low in range(0, lane.bits.width, unit):
        part = lane if unit == lane.bits.width else Lane(lane.bits.extract(low, unit), lane.poison)
        yield Write(guard, part, address + low)


def _covers(cells: list[Write], bit: int) -> Term:
    return any_of(x.guard & (Exact(bit) - x.address).below(Exact(x.lane.bits.width)) for x in cells)
