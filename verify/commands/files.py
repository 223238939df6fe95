"""Lowering and deciding every function of a file."""

from collections.abc import Iterator

from verify.commands.inputs import Found, excused, functions_in, unreadable
from verify.decide.explain import explain
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.errors import ReadError, Source
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.process import ToolError

_BATCH = 1000


def check_file(source: Source, rewriter: Rewriter, settings: Settings) -> Iterator[Result]:
    entries = list(functions_in(source, settings.table))
    yield from (entry for entry in entries if isinstance(entry, Result))
    found = [entry for entry in entries if isinstance(entry, Found)]
    for each in rewriter.for_file(source):
        if isinstance(each, ReadError):
            yield unreadable(each)
            continue
        try:
            for start in range(0, len(found), _BATCH):
                yield from _check(found[start : start + _BATCH], each, settings)
        except ToolError as error:
            if each is rewriter:
                raise
            line = ReadError(source, each.run_line, str(error))
            yield unreadable(line)  # A bad RUN line costs only its own results.


def _check(found: list[Found], rewriter: Rewriter, settings: Settings) -> list[Result]:
    programs = [
        Program.of(each.placed, settings.table, each.chunk.name, each.line) for each in found
    ]
    pairs = zip(found, decide_all(programs, rewriter, settings), strict=True)
    results = [excused(result) if each.expects_error else result for each, result in pairs]
    return explain(results, rewriter, settings)
