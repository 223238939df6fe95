"""Each program follows its route until some passes change it, with few starts of the tool."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from verify.campaign.scripted import with_script
from verify.campaign.specimens import Specimen
from verify.campaign.triage.causes import discounted
from verify.decide.judge import Lowered, lower_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.program import Placed
from verify.records import frozen
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines

_AFFINE = re.compile(r"\baffine\.")
_GRACE_SECONDS = 0.5  # For deciding programs that are lowered already.
_ONE_CLOSE_LOOK_IN = 16
_WORTH_A_START = 0.003  # Of a round: the fewest programs that get a further try.


@frozen
class Journeys:
    """With `glances`, most programs get fewer trips and less time. `deadline` is a time of day."""

    rewriter: Rewriter
    settings: Settings
    deadline: float
    glances: bool

    def of(
        self, specimens: Mapping[int, Specimen], programs: Mapping[int, Program]
    ) -> dict[int, list[Result]]:
        """The results of each program, up to the first in which the passes did something."""
        waiting: dict[str, list[int]] = defaultdict(list)
        for number, specimen in specimens.items():
            waiting[specimen.route[0]].append(number)
        tries: dict[int, list[Result]] = defaultdict(list)
        idle: dict[int, Lowered] = {}
        as_read = self._as_read(specimens, programs)
        starts, fewest = Counter[str](), _WORTH_A_START * len(specimens)

        def turn(passes: str) -> tuple[bool, int, int]:
            """A lesser pass that is only a last try waits until all who need it have come."""
            is_last_try = not _lateness(passes) and waiting[passes][0] in tries
            return is_last_try, starts[passes], _lateness(passes)

        while waiting and not (tries and time.time() > self.deadline):
            passes = min(waiting, key=turn)
            starts[passes] += 1
            numbers = waiting.pop(passes)
            if len(numbers) < fewest and all(number in tries for number in numbers):
                continue
            batch = [with_script(programs[number], passes) for number in numbers]
            lowered = lower_all(batch, self.rewriter.with_passes(passes), self.settings)
            for number, each in zip(numbers, lowered, strict=True):
                specimen = specimens[number]
                each = replace(each, as_read=as_read[number]) if number in as_read else each
                idle[number] = each.at_a_glance() if self._glances_at(specimen) else each
                result = discounted(idle[number].result_if_changed(), self.settings.table)
                tries[number].append(result)
                if not _is_idle(result):
                    del idle[number]
                elif rest := specimen.route[len(tries[number]) :]:
                    waiting[rest[0]].append(number)
                if self._is_over:
                    break
        self._settle(tries, idle)
        return tries

    def _as_read(
        self, specimens: Mapping[int, Specimen], programs: Mapping[int, Program]
    ) -> dict[int, Placed | None]:
        """MLIR simplifies an affine expression as it reads it, which is no work of the passes."""
        some = {n: programs[n] for n, each in specimens.items() if _AFFINE.search(each.text)}
        if not (some and self.rewriter.compiler):
            return {}
        echoes = lower_all([*some.values()], self.rewriter.with_passes(""), self.settings)
        return {n: each.lowering.placed for n, each in zip(some, echoes, strict=True)}

    @property
    def _is_over(self) -> bool:
        return time.time() > self.deadline + _GRACE_SECONDS

    def _glances_at(self, specimen: Specimen) -> bool:
        return self.glances and specimen.hash % _ONE_CLOSE_LOOK_IN != 0

    def _settle(self, tries: dict[int, list[Result]], idle: Mapping[int, Lowered]) -> None:
        """A program that nothing changed counts too, so it needs a verdict that was earned."""
        for number, last in idle.items():
            if counted(tries[number]).verdict == Verdict.DECLINED:
                continue
            if self._is_over:
                del tries[number]
            else:
                tries[number][-1] = last.result()


def counted(tries: list[Result]) -> Result:
    """The last, but a proof of what was left unchanged does not hide that a conversion declined."""
    declined = [each for each in tries if each.verdict == Verdict.DECLINED]
    return declined[0] if declined and _is_idle(tries[-1]) else tries[-1]


def _lateness(passes: str) -> int:
    """Routes mostly take this order, so the tool is seldom started twice on the same passes."""
    return 2 if "to-spirv" in passes else int(passes == pipelines.CANONICALIZE)


def _is_idle(result: Result) -> bool:
    unchanged = result.verdict in (Verdict.PROVED, Verdict.TESTED) and not result.changed
    return unchanged or result.verdict == Verdict.DECLINED
