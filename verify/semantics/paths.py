"""Path conditions, kept as the tree of decisions that made them.

A join then selects by the decision at which two paths parted, and the path after it is the one
from before. So a structured op and the branches that it is lowered to build the same terms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Generic, TypeVar

from verify.records import dataclass, frozen
from verify.terms.term import TRUE, Term

T = TypeVar("T")
_WHOLE, _HALF = Fraction(1), Fraction(1, 2)


@frozen(eq=False, slots=True)
class Route:
    """The part of its parent on which `condition` holds.

    Each arm of a decision has half its parent's `share`. Routes whose shares add up to one are
    all of their parent, however hard that is to see from their conditions.
    """

    path: Term
    parent: Route | None = None
    condition: Term = TRUE
    share: Fraction = _WHOLE
    depth: int = 0

    def part(self, condition: Term, share: Fraction) -> Route:
        if share == _WHOLE:
            return self
        return Route(self.path & condition, self, condition, share, self.depth + 1)

    def split(self, condition: Term) -> tuple[Route, Route]:
        return self.part(condition, _HALF), self.part(~condition, _HALF)


START = Route(TRUE)


@dataclass(slots=True)
class _Arrival(Generic[T]):
    """A load on the part of a route where `condition` holds. `last` led there from the route."""

    load: T
    condition: Term = TRUE
    share: Fraction = _WHOLE
    last: Term = TRUE

    def above(self, route: Route) -> _Arrival[T]:
        """As a part of the route's parent."""
        whole = self.share == _WHOLE
        condition = route.condition if whole else route.condition & self.condition
        return _Arrival(self.load, condition, route.share * self.share, route.condition)


def _precedence(arrival: _Arrival[T]) -> tuple[bool, int]:
    """An order that does not depend on which arm was written or run first."""
    return arrival.last.op == "not", arrival.condition.key


def meet(loads: Iterable[tuple[Route, T]], choose: Callable[[Term, T, T], T]) -> tuple[Route, T]:
    """Join routes that share no input, those that parted last first."""
    waiting = sorted(loads, key=lambda each: each[0].depth)
    level: dict[Route, _Arrival[T]] = {}

    def arrive(route: Route, new: _Arrival[T]) -> None:
        if old := level.get(route):
            a, b = sorted((old, new), key=_precedence)
            load = choose(a.last if a.last is ~b.last else a.condition, a.load, b.load)
            either = a.condition | b.condition
            new = _Arrival(load, either, a.share + b.share, either)
        level[route] = new

    depth = waiting[-1][0].depth
    while True:
        while waiting and waiting[-1][0].depth == depth:
            route, load = waiting.pop()
            arrive(route, _Arrival(load))
        if len(level) == 1 and not waiting:
            [(route, all_of_them)] = level.items()
            return route.part(all_of_them.condition, all_of_them.share), all_of_them.load
        below, level = level, {}
        for route, arrival in below.items():
            assert route.parent
            arrive(route.parent, arrival.above(route))
        depth -= 1
