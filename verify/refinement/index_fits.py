"""The assumption `index-fits`: what a 32-bit index computes otherwise than a 64-bit one is excused.

The source runs again with a 64-bit index. In that run a lane is poison where its op gives
something else at 32 bits (see `scalars.apply`). So the difference spreads to just the lanes that
it feeds, and is undefined behaviour in a divisor, an address or a branch. What is excused is
wherever that run fails to refine the 32-bit one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from verify.refinement.questions import Compared, SameLane, questions
from verify.semantics.machine import Machine
from verify.terms.term import FALSE, Term, all_of, any_of


class Excuses(NamedTuple):
    """For the whole run, and for each lane by its result's number and its own.

    `run` includes where the 64-bit run was `cut_off` with no excuse so far: see `in_doubt`.
    """

    run: Term
    lanes: dict[tuple[int, int], Term]
    cut_off: Term

    def of_lane(self, result: int, lane: int) -> Term:
        return self.run | self.lanes.get((result, lane), FALSE)


def excuses(wide: Machine, compared: Sequence[Compared]) -> Excuses:
    """`compared` has the 32-bit run as its source, and the run of `wide` as its target."""
    asked = list(questions(wide, compared))
    lanes = {(x.result, x.lane): x.wrong for x in asked if isinstance(x, SameLane)}
    run = any_of(x.wrong for x in asked if not isinstance(x, SameLane))
    cut_off = ~wide.record.followed & ~run
    return Excuses(run | cut_off, lanes, cut_off)


def in_doubt(extensions: Sequence[Excuses]) -> Term:
    """Where an excuse rests on a run that was cut off. A proof does not cover these inputs."""
    cut_off = any_of(each.cut_off for each in extensions)
    if cut_off is FALSE:
        return FALSE
    return cut_off & all_of(any_of([each.run, *each.lanes.values()]) for each in extensions)


def excused(
    results: Sequence[Compared], extensions: Sequence[Excuses]
) -> tuple[list[Compared], Term]:
    """The results with their excuses, and where the whole run has one.

    An index has no sign, so an excuse must hold for each way to extend the arguments. With only
    the signed one, every input on which a signed and an unsigned op differ would be excused.
    """

    def of_lanes(number: int, result: Compared) -> list[Term]:
        lanes = range(len(result.source))
        return [all_of(each.of_lane(number, lane) for each in extensions) for lane in lanes]

    marked = [replace(result, excused=of_lanes(n, result)) for n, result in enumerate(results)]
    return marked, all_of(each.run for each in extensions)
