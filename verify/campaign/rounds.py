"""One round of fuzzing. It depends on its arguments alone, so it may run anywhere."""

import gc
import random
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verify.campaign.effects import effect
from verify.campaign.guidance.lessons import Knowledge, Lesson, Outing, Study
from verify.campaign.health import require_working
from verify.campaign.seen import digest
from verify.campaign.specimens import Specimen
from verify.campaign.supply import Supply
from verify.campaign.triage.causes import Cause, discounted
from verify.campaign.triage.triaging import Triage
from verify.decide.judge import lower_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines

_COLLECT_EVERY = 7
_GRACE_SECONDS = 0.5  # For deciding programs that are lowered already.


class Decided(NamedTuple):
    """What a campaign keeps of one program."""

    hash: int
    verdict: Verdict
    passes: str
    ops: tuple[str, ...]
    target_ops: tuple[str, ...]
    unsupported: tuple[str, ...]
    effects: list[tuple[str, Mapping[str, bool]]]  # Of each of the passes that it met.
    cause: Cause | None = None
    rejection: str = ""  # What the tool said, if it would not read the program.
    changed: bool = False
    parent: int = 0
    is_varied: bool = False
    lessons: Sequence[Lesson] = ()


@dataclass(frozen=True)
class Round:
    """`part` narrows it to some of its programs, to find one that kills a worker."""

    rewriter: Rewriter
    settings: Settings
    supply: Supply
    seed: int
    deadline: float
    number: int = 0
    size: int = 0
    known: tuple[Cause, ...] = ()
    knowledge: Knowledge = field(default_factory=Knowledge, repr=False)
    part: range | None = None

    def __call__(self) -> list[Decided]:
        """Raises `Outage`."""
        if self.number and time.time() > self.deadline:
            return []
        if self.number % _COLLECT_EVERY == 0:
            gc.collect()  # The command collects seldom, and old garbage would pile up.
        draw, table = random.Random(f"{self.seed}:{self.number}"), self.settings.table
        drawn = self.supply.specimens(self.rewriter, table, self.number, self.size, draw)
        specimens = {n: x for n, x in enumerate(drawn) if self.part is None or n in self.part}
        programs = {n: x.program or Program.read(x.text, table) for n, x in specimens.items()}
        tries = self._follow(specimens, programs)
        results = {number: _counted(each) for number, each in tries.items()}
        failures = {n: result for n, result in results.items() if result.is_finding}
        if any(result.verdict == Verdict.CRASH for result in results.values()):
            require_working(self.rewriter)
        triage = Triage(self.rewriter, self.settings, list(self.known), self.deadline)
        causes = dict(triage.causes(failures))
        runs = [
            Outing(n, specimens[n].text, programs[n].placed.function, result, specimens[n].is_aimed)
            for n in sorted(tries)
            for result in tries[n]
        ]
        study = Study(self.rewriter, self.knowledge, self.size)
        lessons = study.lessons(runs, logs=not self.number or time.time() < self.deadline)
        return [
            self._kept(specimens[number], tries[number], causes.get(number), lessons[number])
            for number in sorted(results)
            if results[number].obstacle not in ("unspellable", "late")
            and (number in causes or number not in failures)
        ]

    def _follow(
        self, specimens: dict[int, Specimen], programs: dict[int, Program]
    ) -> dict[int, list[Result]]:
        """The results of each program, up to the first in which the passes did something."""
        table = self.settings.table
        waiting: dict[str, list[int]] = defaultdict(list)
        for number, specimen in specimens.items():
            waiting[specimen.route[0]].append(number)
        tries: dict[int, list[Result]] = defaultdict(list)
        starts = Counter[str]()
        while waiting and not (tries and time.time() > self.deadline):
            passes = min(waiting, key=lambda passes: (starts[passes], _lateness(passes)))
            starts[passes] += 1
            numbers = waiting.pop(passes)
            batch = [programs[number] for number in numbers]
            lowered = lower_all(batch, self.rewriter.with_passes(passes), self.settings)
            for number, each in zip(numbers, lowered, strict=True):
                rest = specimens[number].route[len(tries[number]) + 1 :]
                result = each.result_if_changed() if rest else each.result()
                tries[number].append(discounted(result, table))
                if rest and _is_idle(tries[number][-1]):
                    waiting[rest[0]].append(number)
                if time.time() > self.deadline + _GRACE_SECONDS:
                    break
        return {n: each for n, each in tries.items() if _has_ended(specimens[n], each)}

    def _kept(
        self, specimen: Specimen, tries: list[Result], cause: Cause | None, lessons: list[Lesson]
    ) -> Decided:
        result, table, version = _counted(tries), self.settings.table, self.rewriter.version
        return Decided(
            digest(specimen.text),
            result.verdict,
            result.passes,
            specimen.ops,
            result.target_ops,
            result.unsupported,
            [(each.passes, effect(specimen, each, table, version)) for each in tries],
            cause,
            result.reason.split(": ", 1)[-1] if result.obstacle == "rejected" else "",
            result.changed and result.verdict.is_decided,
            specimen.parent,
            specimen.is_varied,
            lessons,
        )

    def halves(self) -> list["Round"]:
        part = range(self.size) if self.part is None else self.part
        middle = len(part) // 2
        return [replace(self, part=half) for half in (part[:middle], part[middle:])] * (middle > 0)


def _lateness(passes: str) -> int:
    """Routes mostly take this order, so the tool is seldom started twice on the same passes."""
    return 2 if "to-spirv" in passes else int(passes == pipelines.CANONICALIZE)


def _is_idle(result: Result) -> bool:
    unchanged = result.verdict in (Verdict.PROVED, Verdict.TESTED) and not result.changed
    return unchanged or result.verdict == Verdict.DECLINED


def _has_ended(specimen: Specimen, tries: list[Result]) -> bool:
    """Time may run out on a program that is still on its way, and not yet compared."""
    return len(tries) == len(specimen.route) or not _is_idle(tries[-1])


def _counted(tries: list[Result]) -> Result:
    """The last, but a proof of what was left unchanged does not hide that a conversion declined."""
    declined = [each for each in tries if each.verdict == Verdict.DECLINED]
    return declined[0] if declined and _is_idle(tries[-1]) else tries[-1]
