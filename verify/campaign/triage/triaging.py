"""From the failures of a round to causes: simplify the passes, reduce, blame, group."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from zlib import crc32

from strategies.environments import TARGETS
from verify.campaign.health import require_working
from verify.campaign.scripted import without_script
from verify.campaign.triage.blaming import patterns
from verify.campaign.triage.causes import Cause
from verify.campaign.triage.filing import annotated
from verify.campaign.triage.groups import grouped
from verify.campaign.triage.reducer.search import Effort
from verify.campaign.triage.reducing import Reduction
from verify.campaign.triage.traits import emulates
from verify.decide.explain import (
    Findings,
    by_passes,
    explain,
    quick,
    recurring,
    with_fewer_conversions,
)
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.refinement.verdict import FINDINGS, Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines

_EFFORT, _EFFORT_ON_A_CRASH = Effort(14, 36), Effort(8, 12, joins=False)
_EFFORT_ON_A_HANG = Effort(3, 12, joins=False)
_GRACE_SECONDS = 3.0  # Past the deadline, to finish reducing what is not a hang.
_SPECIAL_TYPES = ("tensor<", "index", "vector<1x")
_SECOND_LOOKS = 32
"""One in so many failures that a known cause explains is shrunk anyway: it may hide another."""


@dataclass
class Triage:
    """`known` grows by the causes that are found here. `deadline` is a time of day."""

    rewriter: Rewriter
    settings: Settings
    known: list[Cause]
    deadline: float

    def causes(self, failures: Findings) -> Iterator[tuple[int, Cause]]:
        """A cause that was shrunk here carries its example."""
        unshrunk = {number: self._cause(result) for number, result in failures.items()}
        results = dict(failures)
        new = {n: result for n, result in results.items() if not self._known(unshrunk[n], result)}
        for number in self._passing_crashes(new):
            del new[number], results[number]
        plainer = self.with_plainer_passes(new)
        results |= plainer
        unshrunk |= {number: self._cause(result) for number, result in plainer.items()}

        def urgency(number: int) -> tuple[int, int, int]:
            """The first failure of a cause becomes its example, so plain ones go first."""
            result = results[number]
            special = sum(word in result.source for word in _SPECIAL_TYPES)
            return FINDINGS.index(result.verdict), special, len(unshrunk[number].ops)

        for number in sorted(results, key=urgency):
            result = results[number]
            known = self._known(unshrunk[number], result)
            late = self._is_late
            if known and (late or not self._may_hide_another(unshrunk[number], result, known)):
                yield number, known
            elif not (late and self.known) or result.obstacle == "hung":
                cause = self._investigate(result)
                if cause.example and self._lasts(cause.example):
                    self.known.append(replace(cause, example=None))
                    yield number, cause

    @property
    def _is_late(self) -> bool:
        return time.time() > self.deadline

    def _lasts(self, failure: Result) -> bool:
        """Whether it repeats while a trivial program passes. Raises `Outage`."""
        if failure.verdict == Verdict.REFUTED:  # A tool that dies gives no wrong value.
            return True
        require_working(self.rewriter)
        if failure.obstacle == "hung" and self._is_late:
            return True  # It hung among other programs, and again on its own.
        [again] = self._decide([failure.source], failure.passes)
        require_working(self.rewriter)
        is_too_late_to_hang = (failure.obstacle, again.obstacle) == ("hung", "late")
        return again.verdict == failure.verdict or is_too_late_to_hang

    def _passing_crashes(self, failures: Findings) -> list[int]:
        """Those that do not repeat. An outage leaves many, and none is worth shrinking."""
        crashes = {
            number: failure
            for number, failure in failures.items()
            if failure.verdict == Verdict.CRASH and failure.obstacle != "hung"
        }
        repeated: Findings = {}
        for passes, batch in by_passes(crashes, lambda crash: crash.passes).items():
            repeated |= recurring(batch, self.rewriter.with_passes(passes), self.settings)
        return [number for number in crashes if number not in repeated]

    def _known(self, failure: Cause, result: Result) -> Cause | None:
        fitting = (cause for cause in self.known if cause.explains(failure, result.passes))
        return max(fitting, key=lambda cause: (len(cause.ops), cause.manners), default=None)

    def _may_hide_another(self, failure: Cause, result: Result, known: Cause) -> bool:
        if failure.verdict == Verdict.REFUTED and len(failure.ops) == 1:
            # One op leaves little to reduce, and its other trait may be the cause.
            blamed = {trait for cause in self.known for trait in cause.needs}
            if not blamed.issuperset(failure.needs):
                return True
        is_chosen = crc32(result.source.encode()) % _SECOND_LOOKS == 0
        return is_chosen and bool(known.ops) and not known.rule

    def _decide(self, texts: Sequence[str], passes: str) -> list[Result]:
        programs = [Program.read(text, self.settings.table) for text in texts]
        return list(decide_all(programs, self.rewriter.with_passes(passes), quick(self.settings)))

    def _cause(self, failure: Result) -> Cause:
        cause = Cause.of(failure, self.settings.table)
        # One pass among many is not worth the time that telling its hangs apart would take.
        is_minor = self.rewriter.awaits_passes and pipelines.CANONICALIZE not in failure.passes
        return replace(cause, needs=("hang",)) if is_minor and failure.obstacle == "hung" else cause

    def with_plainer_passes(self, failures: Findings) -> Findings:
        """Most passes fold, so a folder's fault shows in all of them. Name the plainest."""
        tool = self.rewriter
        if not tool.awaits_passes:
            return {}
        if self._is_late:
            failures = {n: each for n, each in failures.items() if each.obstacle != "hung"}

        def plainer(failure: Result, rank: int) -> str:
            options = pipelines.plainer(failure.passes, tool.version, tool.pass_names)
            return options[rank] if rank < len(options) else ""

        table, version = self.settings.table, tool.version
        failures = {
            n: replace(each, source=without_script(each.source, table, version))
            for n, each in failures.items()
        }
        plainest: Findings = {}
        for rank in count():
            pending = {n: f for n, f in failures.items() if n not in plainest and plainer(f, rank)}
            if not pending:
                break
            for passes, batch in by_passes(pending, partial(plainer, rank=rank)).items():
                # More folds may follow a bad one, so that the verifier names another rule.
                folds = passes == pipelines.CANONICALIZE
                other = tool.with_passes(passes)
                plainest |= recurring(batch, other, self.settings, any_rule=folds)
        return plainest

    def _investigate(self, failure: Result) -> Cause:
        tool, settings = self.rewriter, self.settings
        hangs = failure.obstacle == "hung"  # Each try may cost the whole time limit.
        effort = _EFFORT_ON_A_CRASH if failure.verdict == Verdict.CRASH else _EFFORT
        deadline = self.deadline + (0 if hangs else _GRACE_SECONDS)
        environments = [settings.environment] if settings.environment else list(TARGETS)
        reduction = Reduction(failure, tool, self._cheapest(failure), deadline)
        smallest = reduction.of_program(_EFFORT_ON_A_HANG if hangs else effort, environments)
        if hangs and self._is_late:
            flags = pipelines.split(smallest.passes)
            smallest = replace(smallest, blame=flags[0] if len(flags) == 1 else "")
            return grouped(self._cause(smallest).essence(), None)
        smallest = self._in_full_environment(smallest)
        smallest = self.with_plainer_passes({0: smallest}).get(0, smallest)
        if tool.awaits_passes:
            smallest = with_fewer_conversions({0: smallest}, tool, settings).get(0, smallest)
        [smallest] = explain([smallest], tool, settings)
        pattern = patterns({0: smallest}, tool, settings, are_reduced=True).get(0)
        smallest = annotated(smallest, pattern or "", tool, settings)
        return grouped(self._cause(smallest).essence(), pattern)

    def _cheapest(self, failure: Result) -> Settings:
        """Most of what a reducer tries is right, and proving that would be its main cost."""
        sampling = self.settings.at_a_glance.hurried(0)
        if failure.verdict != Verdict.REFUTED:
            return sampling
        shows = recurring({0: failure}, self.rewriter.with_passes(failure.passes), sampling)
        return sampling if shows else self.settings

    def _in_full_environment(self, failure: Result) -> Result:
        """If it fails where its types are native too, emulation is not the cause."""
        if failure.verdict != Verdict.REFUTED or not emulates(self._cause(failure).needs):
            return failure
        full = Program.read(failure.source, self.settings.table).moved_to("shader-full")
        [result] = self._decide([full.text(self.rewriter.version)], failure.passes)
        return result if result.verdict == failure.verdict else failure
