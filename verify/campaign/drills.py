"""A few of the tool's lesser passes have their turn in each round, on programs drawn for them."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from math import ceil, sqrt
from random import Random
from typing import NamedTuple

from strategies.types import COMMON_ELEMENTS, RARE_ELEMENTS
from verify.campaign.effects import ANY, Effects
from verify.campaign.routing import rewrites_of
from verify.rewriters.protocol import Rewriter

PROGRAMS_PER_DRILL = 4
_DRILLS_PER_TURN, _MOST_TURNS = 8, 14  # Each pass in a round costs a start of the tool.
_OPS_PER_TURN = 3  # With few ops, few passes would find work.
_LEAST_SHARE, _ENOUGH_SHARE = 0.2, 0.4  # Of a pass's programs that it rewrites.
_MOST_BREADTH = 3
_WAITS_AFTER_A_HANG = 10  # Each hang costs as much as hundreds of programs.
_ELEMENTS = dict.fromkeys(COMMON_ELEMENTS, 1.0) | dict.fromkeys(RARE_ELEMENTS, 0.4)


class Drill(NamedTuple):
    """Programs around some ops, of which the passes rewrite the first. Most have the `element`."""

    passes: str
    ops: tuple[str, ...]
    element: str = ""


class Turns:
    """A pass waits the longer, the fewer ops it rewrites and the more seldom it does.

    `effects` and the passes that have `hung` are the campaign's own, and grow as it runs.
    """

    def __init__(
        self, tool: Rewriter, ops: Iterable[str], effects: Effects, hung: Container[str]
    ) -> None:
        self._subjects = defaultdict[str, list[str]](list)
        for op in sorted(ops):
            for passes in rewrites_of([op], tool):
                self._subjects[passes].append(op)
        self._effects, self._hung = effects, hung
        self._most = len({op for ops in self._subjects.values() for op in ops}) // _OPS_PER_TURN + 1
        programs = PROGRAMS_PER_DRILL * _DRILLS_PER_TURN
        self._due = {x: effects.tries(x) // programs * self._wait(x) for x in self._subjects}

    def _wait(self, passes: str) -> float:
        hoped = self._effects.hoped(passes)
        share = min(max(hoped.get(ANY, 1), _LEAST_SHARE), _ENOUGH_SHARE)
        ops = sum(hoped.get(op, share) for op in self._subjects[passes])
        waits = _WAITS_AFTER_A_HANG if passes in self._hung else 1
        return waits / (share * min(sqrt(1 + ops), _MOST_BREADTH))

    def take(self, programs: int, weights: Mapping[str, float], draw: Random) -> tuple[Drill, ...]:
        """At most so many programs' worth. `weights` are those of the ops to be drawn less."""
        count = min(programs // PROGRAMS_PER_DRILL, self._most * _DRILLS_PER_TURN)
        waiting = sorted(self._due, key=lambda passes: (self._due[passes], draw.random()))
        drills, turn = list[Drill](), max(_DRILLS_PER_TURN, ceil(count / _MOST_TURNS))
        for passes, left in zip(waiting, range(count, 0, -turn), strict=False):
            self._due[passes] += self._wait(passes) * turn / _DRILLS_PER_TURN
            drills += self._drills(passes, min(left, turn), weights, draw)
        return tuple(drills)

    def _drills(
        self, passes: str, count: int, weights: Mapping[str, float], draw: Random
    ) -> Iterator[Drill]:
        """Each op and element is the likelier, the more often the passes have rewritten it."""
        ops, hoped = self._subjects[passes], self._effects.hoped(passes)
        chances = [(hoped.get(op, 1) + _LEAST_SHARE / 2) * weights.get(op, 1) for op in ops]
        promises = [share * hoped.get(element, 1) ** 2 for element, share in _ELEMENTS.items()]
        is_choosy = hoped.get(ANY, 1) < _ENOUGH_SHARE
        for _ in range(count if any(chances) else 0):
            chosen = draw.choices(ops, chances, k=draw.choice((1, 1, 2)))
            [element] = draw.choices(list(_ELEMENTS), promises)
            yield Drill(passes, tuple(chosen), element if draw.random() < is_choosy / 2 else "")
