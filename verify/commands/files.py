"""Lowering and deciding the functions of a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from verify.commands.callers import is_in_doubt, through_callers
from verify.commands.finding_ids import identified
from verify.commands.inputs import Found, excused, functions_in, unreadable
from verify.commands.shares import Ranked, Share
from verify.decide.explain import explain
from verify.decide.guard import guarded
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.cutting import cut_out
from verify.ir.errors import ReadError, Source, Unspellable
from verify.ir.text.syntax import DEFAULT_VERSION
from verify.rewriters.pairing import read_target
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.process import ToolError

_BATCH = 1000

Decide = Callable[..., Iterable[list[Result]]]
"""Gives the results of each of some functions, as `across_all_passes` does."""


def check_file(
    source: Source, rewriter: Rewriter, settings: Settings, share: Share, decide: Decide
) -> Iterator[Ranked]:
    entries = share.reading(source, lambda: list(functions_in(source, settings.table)))
    found = [entry for entry in entries if isinstance(entry, Found)]
    names = [each.name for each in found]
    if share.function not in names:
        yield from (((-1, n), x) for n, x in enumerate(entries) if isinstance(x, Result))
    mine = share.of(names)
    for run, each in enumerate(rewriter.for_file(source)):
        if isinstance(each, ReadError):
            yield (run,), unreadable(each)
            continue
        try:
            for start in range(0, len(mine), _BATCH):
                batch = mine[start : start + _BATCH]
                some = partial(decide, everyone=found, rewriter=each, settings=settings)
                decided = _apart_if_broken([found[number] for number in batch], some)
                for number, results in zip(batch, decided, strict=True):
                    yield from (((run, number, n), x) for n, x in enumerate(results))
        except ToolError as error:
            if each is rewriter:
                raise
            line = ReadError(source, each.run_line, str(error))
            yield (run, len(found)), unreadable(line)  # A bad RUN line costs only its own results.


def _apart_if_broken(
    some: Sequence[Found], decide: Callable[[Sequence[Found]], Iterable[list[Result]]]
) -> list[list[Result]]:
    """A fault of ours costs only the function that it is met in."""
    decided = guarded(lambda: list(decide(some)))
    if not isinstance(decided, Result):
        return decided
    if middle := len(some) // 2:
        return _apart_if_broken(some[:middle], decide) + _apart_if_broken(some[middle:], decide)
    return [[replace(decided, file=x.chunk.name, line=x.line, function=x.name)] for x in some]


def across_all_passes(
    some: Sequence[Found], everyone: Sequence[Found], rewriter: Rewriter, settings: Settings
) -> Iterator[list[Result]]:
    """`everyone` holds all the functions of their file."""

    def decide(found: Sequence[Found]) -> list[Result]:
        return list(
            decide_all([each.program(settings.table) for each in found], rewriter, settings)
        )

    results = []
    for found, result in zip(some, decide(some), strict=True):
        if is_in_doubt(found, result) and _came_back_private(result, settings):
            result = through_callers(found, result, everyone, lambda each: decide([each])[0])
        results.append(excused(result) if found.expects_error else result)
    if any(result.is_finding for result in results):
        from verify.campaign.triage.filing import ready_to_file  # Late, as it loads the reducer.

        results = ready_to_file(explain(results, rewriter, settings), rewriter, settings)
    for found, result in zip(some, results, strict=True):
        if result.is_finding:
            result = identified(result, settings.table, _former_sources(found, result, settings))
        yield [result]


def _came_back_private(result: Result, settings: Settings) -> bool:
    """It was sent as a public function, which a rewriter may not fit to any caller."""
    target = read_target(result.target, Program.read(result.source, settings.table))
    return target is not None and target.function.visibility == "private"


def _former_sources(found: Found, result: Result, settings: Settings) -> Iterator[str]:
    """What format 1 had as the source: in LLVM 22's spelling, or as written if it had no model."""
    yield result.source
    program = Program.read(result.source, settings.table)
    with suppress(Unspellable):
        yield program.text(DEFAULT_VERSION)
        own, env = found.program(settings.table), program.placed.target_env
        public = found.text.replace(" private @", " @", 1)
        written = replace(
            own, placed=cut_out(own.placed, replace(own.placed.function, verbatim=public))
        )
        yield (written.in_environment(env) if env else written).text(DEFAULT_VERSION)
