"""A few of the tool's lesser passes have their turn in each round, on programs drawn for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import sqrt
from random import Random
from typing import NamedTuple

from verify.campaign.effects import ANY, Effects
from verify.campaign.routing import rewrites_of
from verify.rewriters.protocol import Rewriter

PROGRAMS_PER_DRILL = 4
_DRILLS_PER_TURN = 8  # Each pass in a round costs a start of the tool.
_OPS_PER_TURN = 3  # With few ops, few passes would find work.
_LEAST_SHARE, _ENOUGH_SHARE = 0.1, 0.4  # Of a pass's programs that it rewrites.
_MOST_BREADTH = 4


class Drill(NamedTuple):
    """Programs around some ops, of which the passes rewrite the first."""

    passes: str
    ops: tuple[str, ...]


class Turns:
    """A pass waits the longer, the fewer ops it rewrites and the more seldom it does."""

    def __init__(self, tool: Rewriter, ops: Iterable[str], effects: Effects) -> None:
        self._subjects = defaultdict[str, list[str]](list)
        for op in sorted(ops) if tool.awaits_passes else ():
            for passes in rewrites_of([op], tool):
                self._subjects[passes].append(op)
        self._effects = effects
        self._most = len({op for ops in self._subjects.values() for op in ops}) // _OPS_PER_TURN + 1
        programs = PROGRAMS_PER_DRILL * _DRILLS_PER_TURN
        self._due = {x: effects.tries(x) // programs * self._wait(x) for x in self._subjects}

    def _wait(self, passes: str) -> float:
        hoped = self._effects.hoped(passes)
        share = min(max(hoped.get(ANY, 1), _LEAST_SHARE), _ENOUGH_SHARE)
        ops = sum(hoped.get(op, share) for op in self._subjects[passes])
        return 1 / (share * min(sqrt(1 + ops), _MOST_BREADTH))

    def take(self, programs: int, weights: Mapping[str, float], draw: Random) -> tuple[Drill, ...]:
        """At most so many programs' worth. `weights` are those of the ops to be drawn less."""
        count = min(programs // PROGRAMS_PER_DRILL, self._most * _DRILLS_PER_TURN)
        waiting = sorted(self._due, key=lambda passes: (self._due[passes], draw.random()))
        drills = []
        for passes, left in zip(waiting, range(count, 0, -_DRILLS_PER_TURN), strict=False):
            self._due[passes] += self._wait(passes)
            ops, hoped = self._subjects[passes], self._effects.hoped(passes)
            chances = [(hoped.get(op, 1) + _LEAST_SHARE) * weights.get(op, 1) for op in ops]
            for _ in range(min(left, _DRILLS_PER_TURN) if any(chances) else 0):
                chosen = draw.choices(ops, chances, k=draw.choice((1, 1, 2)))
                drills.append(Drill(passes, tuple(chosen)))
        return tuple(drills)
