"""One round of fuzzing. It depends on its arguments alone, so it may run anywhere."""

import gc
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verify import collector
from verify.campaign.effects import effect
from verify.campaign.guidance.lessons import Knowledge, Lesson, Outing, Study
from verify.campaign.health import require_working
from verify.campaign.journeys import Journeys, counted
from verify.campaign.specimens import Specimen
from verify.campaign.supply import Supply
from verify.campaign.triage.causes import Cause
from verify.campaign.triage.triaging import Triage
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter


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
    """`part` narrows it to some of its programs, to find one that kills a worker.

    One that `studies` reads the compiler's logs.
    """

    rewriter: Rewriter
    settings: Settings
    supply: Supply
    seed: int
    deadline: float
    glances: bool = False
    number: int = 0
    size: int = 0
    studies: bool = True
    known: tuple[Cause, ...] = ()
    knowledge: Knowledge = field(default_factory=Knowledge, repr=False)
    part: range | None = None

    @collector.seldom()
    def __call__(self) -> list[Decided]:
        """Raises `Outage`."""
        if self.number and time.time() > self.deadline:
            return []
        gc.collect(1)  # The cycles that the last round left.
        draw, table = random.Random(f"{self.seed}:{self.number}"), self.settings.table
        drawn = self.supply.specimens(self.rewriter, table, self.number, self.size, draw)
        specimens = {n: x for n, x in enumerate(drawn) if self.part is None or n in self.part}
        programs = {n: x.program or Program.read(x.text, table) for n, x in specimens.items()}
        tries = Journeys(self.rewriter, self.settings, self.deadline, self.glances).of(
            specimens, programs
        )
        results = {number: counted(each) for number, each in tries.items()}
        failures = {n: result for n, result in results.items() if result.is_finding}
        if any(result.verdict == Verdict.CRASH for result in results.values()):
            require_working(self.rewriter)
        triage = Triage(self.rewriter, self.settings, list(self.known), self.deadline)
        causes = dict(triage.causes(failures))
        runs = [
            Outing(n, specimens[n].text, programs[n], result, specimens[n].is_aimed)
            for n in sorted(tries)
            for result in tries[n]
        ]
        study = Study(self.rewriter, self.knowledge, self.size)
        is_early = not self.number or time.time() < self.deadline
        lessons = study.lessons(runs, logs=self.studies and is_early)
        return [
            self._kept(specimens[number], tries[number], causes.get(number), lessons[number])
            for number in sorted(results)
            if results[number].obstacle not in ("unspellable", "late")
            and (number in causes or number not in failures)
        ]

    def _kept(
        self, specimen: Specimen, tries: list[Result], cause: Cause | None, lessons: list[Lesson]
    ) -> Decided:
        result, table, version = counted(tries), self.settings.table, self.rewriter.version
        return Decided(
            specimen.hash,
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
