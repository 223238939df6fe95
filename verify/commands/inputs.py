"""From a path to the functions in it."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path

from verify.decide.result import Result
from verify.ir.errors import MAX_FILE_BYTES, LimitError, ReadError, Source, too_large
from verify.ir.program import Placed
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.refinement.verdict import Verdict
from verify.rewriters.built_in import BuiltIn
from verify.rewriters.protocol import Rewriter
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt import lit
from verify.tools.process import ToolError

_BYTECODE = b"ML\xefR"


@dataclass(frozen=True, eq=False)
class Found:
    """A function with a body, and where it stands."""

    placed: Placed
    chunk: Source
    line: int
    expects_error: bool


def load(path: str | Path, rewriter: Rewriter | None = None) -> Source:
    """`-` is standard input. Raises `ReadError`."""
    nothing = Source("", "<stdin>" if path == "-" else str(path))
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise too_large(nothing.name)
        if data.startswith(_BYTECODE):
            return Source((rewriter or BuiltIn()).disassemble(data), nothing.name)
        # MLIR takes any bytes in a comment, and any kind of line end.
        return Source(TextIOWrapper(BytesIO(data), "utf-8-sig", "replace").read(), nothing.name)
    except (OSError, ToolError) as error:
        raise ReadError(nothing, 0, getattr(error, "strerror", None) or str(error)) from None


def unreadable(error: ReadError) -> Result:
    where = error.source.name, error.source.line(error.offset)
    obstacle = "limit" if isinstance(error, LimitError) else ""
    return Result(Verdict.ERROR, str(error), *where, obstacle=obstacle)


def functions_in(source: Source, table: OpTable[OpDef]) -> Iterator[Found | Result]:
    """Each function, and an `error` for each chunk that cannot be read. Never nothing."""
    empty = True
    for chunk in lit.chunks(source):
        for entry in functions_in_chunk(chunk, table):
            empty = False
            yield entry
    if empty:
        yield no_function(source)


def functions_in_chunk(chunk: Source, table: OpTable[OpDef]) -> list[Found | Result]:
    expects_error = lit.expects_error(chunk)
    try:
        module = read(chunk, table)
    except ReadError as error:
        return [excused(unreadable(error)) if expects_error else unreadable(error)]
    return [
        Found(placed, chunk, chunk.line(placed.function.span[0]), expects_error)
        for placed in module.functions()
        if not placed.function.is_external
    ]


def no_function(source: Source) -> Result:
    cause = "there is no function with a body" if source.text.strip() else "the file is empty"
    return unreadable(ReadError(source, 0, cause))


def excused(result: Result) -> Result:
    """The result in a chunk that says `expected-error`: an error there is what the test wants."""
    if result.verdict not in (Verdict.ERROR, Verdict.INVALID):
        return result
    reason = f"as the test expects: {result.reason}"
    return Result(Verdict.DECLINED, reason, result.file, result.line, result.function)


def function_named(source: Source, table: OpTable[OpDef], name: str | None) -> Placed:
    """Without a name, the one function that is not private. Raises `ReadError` or `ValueError`."""
    chunks = (read(chunk, table) for chunk in lit.chunks(source))
    functions = [p for module in chunks for p in module.functions() if not p.function.is_external]
    if not functions:
        raise ReadError(source, 0, "there is no function with a body")
    if name is None:
        chosen = [p for p in functions if p.function.visibility != "private"] or functions
    else:
        chosen = [p for p in functions if p.function.name == name.removeprefix("@")]
    if len(chosen) != 1:
        names = ", ".join(f"@{placed.function.name}" for placed in functions[:20])
        raise ValueError(f"name one function of {source.name}: {names}")
    return chosen[0]
