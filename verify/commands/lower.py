"""Lowering a file, to look at the output."""

from strategies.environments import target_env
from verify.commands.inputs import Found, functions_in
from verify.decide.result import Result
from verify.faults import as_usage
from verify.ir.errors import ReadError, Source
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.rewriters.protocol import Rewriter
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt.replies import MARKER


def lower_file(
    source: Source, rewriter: Rewriter, environment: str, table: OpTable[OpDef]
) -> tuple[str, list[Result]]:
    """A chunk for each function that was lowered, and a result for each that was not."""
    first = rewriter.for_file(source)[0]
    if isinstance(first, ReadError):
        raise first
    rewriter = first
    entries = list(functions_in(source, table))
    failures = [entry for entry in entries if isinstance(entry, Result)]
    programs = [entry.program(table) for entry in entries if isinstance(entry, Found)]
    with as_usage():
        target_env(environment)
    if rewriter.converts:
        programs = [program.in_environment(environment) for program in programs]
    texts = []
    for program, lowering in zip(programs, rewriter.lower(programs), strict=True):
        if isinstance(lowering.outcome, Placed):
            texts.append(lowering.text().rstrip() + "\n")
        else:
            where = source.name, program.line, program.placed.function.name
            failures.append(Result(lowering.outcome, lowering.reason, *where))
    return MARKER.join(texts), failures
