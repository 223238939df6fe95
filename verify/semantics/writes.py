"""The writes to one allocation: a log of layers, newest first, that is shared and never changed.

An address counts bits. A cell is `unit` bits at a multiple of `unit`. The cells of one layer have
addresses that differ by constants, so a read with the same base finds its cell without any term.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, compress, filterfalse
from operator import is_not
from typing import NamedTuple, TypeVar

from verify.records import frozen
from verify.semantics.exact import Exact, twos
from verify.semantics.lanes import Lane
from verify.terms.term import FALSE, TRUE, Term, const, ite

T = TypeVar("T")


class CellNumber(NamedTuple):
    """The number of a cell is `base + offset`, in `width` bits. `step` divides the base."""

    base: Term | None
    offset: int
    step: int
    width: int

    @staticmethod
    def at(address: Exact, unit: int, span: int) -> CellNumber:
        """`span` bits hold any address of the allocation. One outside it wraps."""
        width = span - twos(unit)
        return CellNumber(*(address // unit).wrapped(width), width)

    @property
    def number(self) -> Term:
        return const(self.offset, self.width) if self.base is None else self.base + self.offset

    def among(self, like: CellNumber, others: Mapping[int, T]) -> Iterator[tuple[Term, T]]:
        """Which of some cells this may be, and when. They have the base of `like`."""
        if self.base is like.base:
            if self.offset in others:
                yield TRUE, others[self.offset]
            return
        step = min(self.step, like.step)
        for offset in sorted(others):
            if (offset - self.offset) % step == 0:
                yield _same(self.base, like.base, offset - self.offset), others[offset]


def _same(a: Term | None, b: Term | None, distance: int) -> Term:
    """Whether `a == b + distance`, as one term whichever of the two asks."""
    if a is None or (b is not None and a.key > b.key):
        a, b, distance = b, a, -distance
    assert a is not None
    return a.eq(distance if b is None else b + distance)


class Write(NamedTuple):
    guard: Term
    lane: Lane
    address: Exact


@frozen(eq=False, slots=True)
class Layer:
    """Writes of cells that have the base of `like`, by their offsets."""

    unit: int
    like: CellNumber
    writes: Mapping[int, Write]
    below: Log


@frozen(eq=False, slots=True)
class Fill:
    """A write of too many cells to list.

    `at` says whether it wrote the cell at an address, and what. `probes` are the addresses of an
    arbitrary one of its elements, whose position is `index`.
    """

    unit: int
    guard: Term
    at: Callable[[Exact], tuple[Term, Lane]]
    probes: tuple[Exact, ...]
    index: tuple[Term, ...]
    below: Log


Log = Layer | Fill | None


def layers(log: Log) -> Iterator[Layer | Fill]:
    while log:
        yield log
        log = log.below


def either(condition: Term, then: Lane, otherwise: Lane) -> Lane:
    """Memory holds no undefined lanes. The bits of poison mean nothing, so they need no term."""
    if condition is TRUE or then == otherwise:
        return then
    poison = ite(condition, then.poison, otherwise.poison)
    if TRUE in (then.poison, otherwise.poison):
        return Lane(otherwise.bits if then.poison is TRUE else then.bits, poison)
    return Lane(ite(condition, then.bits, otherwise.bits), poison)


def written(log: Log, unit: int, span: int, writes: list[Write]) -> Log:
    """The log after writes of `unit` bits each."""
    mine: dict[int, Write] | None = None  # Of the top layer, once no other log has it.
    for write in writes:
        cell = CellNumber.at(write.address, unit, span)
        if not (isinstance(log, Layer) and log.unit == unit and log.like.base is cell.base):
            mine = {}
            log = Layer(unit, cell, mine, log)
        elif mine is None:
            mine = dict(log.writes)
            log = Layer(unit, log.like, mine, log.below)
        if old := mine.get(cell.offset):
            lane = either(write.guard, write.lane, old.lane)
            write = Write(write.guard | old.guard, lane, write.address)
        mine[cell.offset] = write
    return log


def joined(condition: Term, then: Log, otherwise: Log) -> Log:
    """The first log where the condition holds, and else the second."""
    ours, theirs = list(layers(then)), list(layers(otherwise))
    log: Log = None
    while ours and theirs and ours[-1] is theirs[-1]:
        log = ours.pop()
        theirs.pop()
    while ours and theirs:
        a, b = ours[-1], theirs[-1]
        if isinstance(a, Fill) and isinstance(b, Fill) and a.at is b.at:
            log = replace(a, guard=ite(condition, a.guard, b.guard), below=log)
        elif isinstance(a, Layer) and isinstance(b, Layer) and _alike(a, b):
            log = Layer(a.unit, a.like, _merged(condition, a.writes, b.writes), log)
        else:
            break
        del ours[-1], theirs[-1]
    for guard, rest in ((condition, ours), (~condition, theirs)):
        for layer in reversed(rest):
            if isinstance(layer, Fill):
                log = replace(layer, guard=guard & layer.guard, below=log)
            else:
                log = replace(layer, writes=_merged(guard, layer.writes, {}), below=log)
    return log


def _alike(a: Layer, b: Layer) -> bool:
    return a.unit == b.unit and a.like.base is b.like.base


def _merged(
    condition: Term, then: Mapping[int, Write], otherwise: Mapping[int, Write]
) -> dict[int, Write]:
    writes = {**otherwise, **then}
    for offset in differing(then, otherwise):
        a, b, write = then.get(offset), otherwise.get(offset), writes[offset]
        guard = ite(condition, a.guard if a else FALSE, b.guard if b else FALSE)
        lane = either(condition, a.lane, b.lane) if a and b else write.lane
        writes[offset] = Write(guard, lane, write.address)
    return writes


def differing(a: Mapping[T, object], b: Mapping[T, object]) -> Iterable[T]:
    """The keys whose values are not one object.

    Two paths share nearly all that earlier trips left, so no Python code runs for a shared entry.
    """
    ours = compress(a, map(is_not, a.values(), map(b.get, a)))
    return chain(ours, filterfalse(a.__contains__, b))


def identical(a: Log, b: Log) -> bool:
    """Whether two logs plainly hold the same writes."""
    while a is not b:
        if not (isinstance(a, Layer) and isinstance(b, Layer) and _alike(a, b)):
            return False
        ours, theirs = a.writes, b.writes
        if ours.keys() != theirs.keys() or any(ours[k][:2] != theirs[k][:2] for k in ours):
            return False
        a, b = a.below, b.below
    return True
