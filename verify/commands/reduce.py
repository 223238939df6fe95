"""`reduce`: each failing function of a file, as the smallest program with the fewest passes."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verify.campaign.progress import Progress
from verify.campaign.triage.filing import ready_to_file
from verify.campaign.triage.reducer.search import Effort
from verify.campaign.triage.reducing import Reduction
from verify.commands.files import across_all_passes, check_file
from verify.commands.finding_ids import identified
from verify.commands.inputs import Found, unreadable
from verify.commands.loading import Input, load, note_unfollowed_run_lines
from verify.commands.shares import Share
from verify.decide.explain import explain, with_fewer_conversions
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.faults import UsageError
from verify.ir.errors import ReadError
from verify.notices import note, warn
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter

_EFFORT, _EFFORT_ON_A_CRASH, _EFFORT_ON_A_HANG = Effort(200, 36), Effort(100, 12), Effort(12, 24)


def reduce(
    given: Input, function: str | None, rewriter: Rewriter, settings: Settings, progress: Progress
) -> dict[str, Any]:
    """Functions that come to the same program are one finding. `results` has those without one."""
    counts, others, found = Counter[str](), [], dict[str, dict[str, Any]]()
    for result in _results(given, function and function.removeprefix("@"), rewriter, settings):
        counts[result.verdict] += 1
        if result.is_finding:
            blank = {"target": "", "passes": "", "blame": "", "count": 0}
            found.setdefault(result.id, blank | result.as_json())["count"] += 1
        else:
            others.append(result.as_json())
        progress(counts.total(), None, len(found))
    if not counts:
        raise UsageError(f"there is no function @{function}")
    if not (found or Verdict.ERROR in counts):
        note("no function fails, so there is nothing to reduce")
    for error in (each for each in others if found and each["verdict"] == Verdict.ERROR):
        warn(error["reason"])
    return {"counts": dict(counts), "results": others, "findings": list(found.values())}


def _results(
    given: Input, function: str | None, rewriter: Rewriter, settings: Settings
) -> Iterator[Result]:
    def decide(
        some: list[Found], everyone: list[Found], rewriter: Rewriter, settings: Settings
    ) -> Iterator[list[Result]]:
        unexplained = replace(settings, explain=False, confirm=False)
        for [result] in across_all_passes(some, everyone, rewriter, unexplained):
            yield [_reduced(result, rewriter, settings) if result.is_finding else result]

    try:
        source = load(given, rewriter)
    except ReadError as error:
        yield unreadable(error)
        return
    note_unfollowed_run_lines(source, rewriter)
    ranked = check_file(source, rewriter, settings, Share(function, 0, 1), decide)
    yield from (result for _, result in sorted(ranked, key=lambda each: each[0]))


def _reduced(failure: Result, rewriter: Rewriter, settings: Settings) -> Result:
    """The passes go first, so that the program cannot slip to a fault in another of them."""
    effort = _EFFORT_ON_A_CRASH if failure.verdict == Verdict.CRASH else _EFFORT
    if failure.obstacle == "hung":  # With a deadline, a batch ends at its first hang.
        effort, rewriter = _EFFORT_ON_A_HANG, rewriter.until(math.inf)
    smallest = with_fewer_conversions({0: failure}, rewriter, settings).get(0, failure)
    reduction = Reduction(smallest, rewriter, settings)
    passes = reduction.of_passes().passes
    reduction.of_program(effort)
    if reduction.of_passes().passes != passes:
        reduction.of_program(effort)
    smallest, tool = reduction.result, rewriter.with_passes(reduction.result.passes)
    if smallest.verdict == Verdict.REFUTED:  # For the smallest witness.
        [again] = decide_all([Program.read(smallest.source, settings.table)], tool, settings)
        smallest = again if again.verdict == smallest.verdict else smallest
    [smallest] = ready_to_file(explain([smallest], tool, settings), tool, settings)
    smallest = smallest.but(file=failure.file, line=failure.line)
    return identified(smallest, settings.table)
