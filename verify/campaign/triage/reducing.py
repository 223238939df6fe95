"""The smallest program, and the fewest passes, with the same finding."""

import math
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.campaign.triage.causes import Cause, discounted
from verify.campaign.triage.manners import NO_TRIP
from verify.campaign.triage.reducer.search import Effort, shrink
from verify.decide.explain import quick
from verify.decide.guard import guarded
from verify.decide.judge import Lowered, decide_all, lower_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.errors import ReadError
from verify.ir.program import Function
from verify.records import cached_property
from verify.refinement.refines import refines
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pass_lists

_FEW_AT_ONCE = 4  # Each crash among them costs a start of the tool.


class Reduction:
    """Of one failure. `result` is the smallest so far. No batch starts after the `deadline`."""

    def __init__(
        self, failure: Result, rewriter: Rewriter, settings: Settings, deadline: float = math.inf
    ) -> None:
        self.result = self._first = replace(failure, blame="")
        self._rewriter, self._settings, self._deadline = rewriter, quick(settings), deadline
        self._cause = Cause.of(self._first, settings.table)
        self._is_discounted = not discounted(failure, settings.table).is_finding

    def of_program(self, effort: Effort, environments: Sequence[str] = ()) -> Result:
        """It may move to one of the `environments`."""
        rewriter = self._rewriter.with_passes(self.result.passes)
        shown: dict[Function, Result] = {}

        def failing(programs: Sequence[Program]) -> Iterator[bool]:
            step = len(programs) if effort.joins else _FEW_AT_ONCE
            for start in range(0, len(programs), step):
                if time.time() > self._deadline:
                    return
                for each in lower_all(programs[start : start + step], rewriter, self._settings):
                    if time.time() > self._deadline:
                        return
                    if result := self._if_same(each):
                        shown[each.program.placed.function] = result
                    yield result is not None

        if self.result.passes and not rewriter.converts and "spirv" not in self.result.passes:
            environments = ("", *environments)
        smallest = guarded(shrink, self._program(), failing, effort, rewriter.version, environments)
        if isinstance(smallest, Program):  # A fault of ours leaves the finding as large as it was.
            self.result = shown.get(smallest.placed.function, self.result)
        return self.result

    def of_passes(self) -> Result:
        """From the end, so that the first pass to break the program is one that stays."""
        options = pass_lists.shorter(self.result.passes)
        program = Program.read(self.result.source, self._settings.table)
        kept = 0
        while kept < len(options) and time.time() <= self._deadline:
            rewriter = self._rewriter.with_passes(options[kept])
            [result] = decide_all([program], rewriter, self._settings)
            if self._is_same(result):
                self.result, options = result, pass_lists.shorter(result.passes)
            else:
                kept += 1
        return self.result

    def _program(self) -> Program:
        """Only generic syntax shows what an op without a model takes and gives."""
        program = Program.read(self.result.source, self._settings.table)
        if not (program.placed.function.verbatim and self._rewriter.pass_names):
            return program
        printer = self._rewriter.with_passes(pass_lists.only_printing(self.result.passes))
        try:
            generic = Program.read(printer.output_for(self.result.source).text, program.table)
        except ReadError:
            return program
        return program if generic.error else generic

    def _if_same(self, lowered: Lowered) -> Result | None:
        if self._first.verdict == Verdict.CRASH and lowered.lowering.placed:
            return None
        result = lowered.result_if_changed()
        if not self._is_same(result):
            return None
        # A maintainer would take a crash on a program that cannot run for a fault of the program.
        is_spoiled = self._can_run and not self._runs(lowered.program)
        return None if is_spoiled else result

    @cached_property
    def _can_run(self) -> bool:
        """Whether that is to be kept. A wrong value keeps it by itself."""
        if self._first.verdict == Verdict.REFUTED:
            return False
        return self._runs(Program.read(self._first.source, self._settings.table))

    def _runs(self, program: Program) -> bool:
        options = self._settings.at_a_glance.hurried(0).options
        outcome = refines(program.placed, program.placed, program.table, options)
        return not (outcome.verdict == Verdict.VACUOUS and "undefined" in outcome.reason)

    def _is_same(self, result: Result) -> bool:
        """Reducing must not slip into a commoner cause."""
        table = self._settings.table
        if _symptom(result) != _symptom(self._first):
            return False
        if not (self._is_discounted or discounted(result, table).is_finding):
            return False
        cause, first = Cause.of(result, table), self._cause
        has_slipped = NO_TRIP in cause.manners and NO_TRIP not in first.manners
        return set(cause.needs) <= set(first.needs) and not has_slipped


def _symptom(result: Result) -> tuple[str, str, str]:
    is_death = result.verdict == Verdict.CRASH and not result.obstacle
    said = re.sub(r"(?<!signal )\b\d\w*", "", result.reason.partition("\n")[0]) if is_death else ""
    return result.verdict, result.rule or result.obstacle, said.partition("Error")[0]
