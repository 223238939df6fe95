"""Deciding the steps of a log."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from verify.commands.finding_ids import identified
from verify.commands.loading import Log
from verify.commands.shares import Ranked, Work
from verify.decide.settings import Settings
from verify.decide.steps import decide_step, run_again
from verify.logs.dumps import events
from verify.logs.steps import History, PassStep
from verify.rewriters.protocol import Rewriter


def works_of(
    log: Log, settings: Settings, function: str | None, number: int | None, tool: Rewriter | None
) -> Iterator[Work]:
    """`function` and `number` choose among the steps. With a `tool`, their passes run again."""
    for step in History(log.name, quiet=number is not None).steps(events(log.lines)):
        is_wanted = function in (None, step.function) or not step.function
        if is_wanted and number in (None, step.header.number):
            yield partial(_decided, step, log.name, settings, tool)


def _decided(step: PassStep, file: str, settings: Settings, tool: Rewriter | None) -> list[Ranked]:
    result = run_again(step, tool, settings) if tool else decide_step(step, settings)
    if result is None:
        return []
    result = replace(result, file=file, line=step.header.line)
    return [((), identified(result, settings.table) if result.is_finding else result)]
