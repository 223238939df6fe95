"""Lowering a file, to look at the output."""

from verify.commands.files import rewriters_for
from verify.commands.inputs import Found, functions_in
from verify.decide.result import Result
from verify.decide.settings import Rewriter
from verify.ir.errors import Source
from verify.rewriters.lowering import converts, lower_all
from verify.rewriters.program import Program
from verify.tools.mlir_opt.replies import MARKER


def lower_file(source: Source, rewriter: Rewriter, target: str) -> tuple[str, list[Result]]:
    """A chunk for each function that was lowered, and a result for each that was not."""
    rewriter = rewriters_for(source, rewriter)[0]
    entries = list(functions_in(source))
    failures = [entry for entry in entries if isinstance(entry, Result)]
    programs = [Program.of(e.placed, source.name, e.line) for e in entries if isinstance(e, Found)]
    if converts(rewriter):
        programs = [program.targeting(target) for program in programs]
    texts = []
    for program, lowering in zip(programs, lower_all(programs, rewriter), strict=True):
        if lowering.placed:
            texts.append(lowering.text().rstrip() + "\n")
        else:
            where = source.name, program.line, program.placed.function.name
            failures.append(Result(lowering.verdict, lowering.reason, *where))
    return MARKER.join(texts), failures
