"""Running a tool on each function, and deciding the steps of the log that it writes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.campaign.triage.filing import with_pattern
from verify.commands.files import across_all_passes
from verify.commands.finding_ids import identified
from verify.commands.inputs import Found
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.steps import decide_step
from verify.logs.dumps import Death, Dump, Event, events
from verify.logs.steps import History
from verify.refinement.verdict import Verdict
from verify.rewriters.protocol import Rewriter


def pass_by_pass(
    some: Sequence[Found],
    everyone: Sequence[Found],
    rewriter: Rewriter,
    settings: Settings,
    step: int | None = None,
) -> Iterator[list[Result]]:
    return (_chain(found, everyone, rewriter, settings, step) for found in some)


def _chain(
    found: Found,
    everyone: Sequence[Found],
    rewriter: Rewriter,
    settings: Settings,
    number: int | None,
) -> list[Result]:
    """The steps of the function, and of those that the passes make out of it."""

    def whole() -> Result:
        [[result]] = across_all_passes([found], everyone, rewriter, settings)
        return result

    program = found.program(settings.table)
    if rewriter.converts or settings.environment:
        program = program.in_environment(settings.environment)
    run = rewriter.logged(program)
    said: list[Event] = [x for x in events(run.log.split("\n")) if not isinstance(x, Death)]
    if not any(isinstance(event, Dump) for event in said):
        return [_undivided(whole())]
    if run.death and whole().verdict == Verdict.CRASH:  # Else the dumps were too much for it.
        said.append(Death(0, f"the tool {run.death}"))
    others = {x.function.name for x in program.placed.modules[0].functions()} - {found.name}
    where = {"file": program.file, "line": program.line, "passes": run.passes}
    results = []
    for step in History(f"the log of {rewriter.name}").steps(said):
        is_wanted = step.function not in others and number in (None, step.header.number)
        if is_wanted and (result := decide_step(step, settings, run.passes)):
            result = replace(result, tool=rewriter.name, tool_version=rewriter.release, **where)  # type: ignore[arg-type]
            result = replace(result, scope=found.name if step.function != found.name else "")
            if result.is_finding:
                result = identified(with_pattern(result, step, rewriter, settings), settings.table)
            results.append(result)
    return results


def _undivided(result: Result) -> Result:
    """The result of all the passes together, where the tool gave no dumps."""
    if result.verdict not in (Verdict.PROVED, Verdict.TESTED):
        return result
    reason = "the tool printed no dumps, so its passes were not checked one by one"
    return replace(result, verdict=Verdict.UNSUPPORTED, reason=reason, assumptions=())
