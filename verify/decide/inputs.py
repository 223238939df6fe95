"""From a path to the functions in it."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from verify.decide.result import Result
from verify.dialects.table import standard_table
from verify.ir.errors import MAX_FILE_BYTES, LimitError, ReadError, Source
from verify.ir.program import Placed
from verify.ir.reader import read
from verify.tools import lit
from verify.tools.mlir_opt import Tool
from verify.tools.process import ToolError

_BYTECODE = b"ML\xefR"


@dataclass(frozen=True)
class Found:
    """A function with a body, and where it stands."""

    placed: Placed
    chunk: Source
    line: int
    expects_error: bool


def load(path: str | Path, tool: Tool | None = None) -> Source:
    """`-` is standard input. Raises `ReadError`."""
    nothing = Source("", "<stdin>" if path == "-" else str(path))
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise LimitError(nothing, 0, f"the file is past the limit of {MAX_FILE_BYTES >> 20} MB")
        if not data.startswith(_BYTECODE):
            return Source(data.decode("utf-8-sig"), nothing.name)
        if tool is None:
            raise ReadError(nothing, 0, "this is MLIR bytecode; reading it needs --tool")
        return Source(tool.disassemble(data), nothing.name)
    except UnicodeDecodeError as error:
        before = Source(error.object[: error.start].decode(), nothing.name)
        raise ReadError(before, len(before.text), "the file is not UTF-8 text") from None
    except (OSError, ToolError) as error:
        raise ReadError(nothing, 0, getattr(error, "strerror", None) or str(error)) from None


def unreadable(error: ReadError) -> Result:
    return Result("error", str(error), error.source.name, error.source.line(error.offset))


def functions_in(source: Source) -> Iterator[Found | Result]:
    """Each function, and an `error` for each chunk that cannot be read. Never nothing."""
    empty = True
    for chunk in lit.chunks(source):
        expects_error = lit.expects_error(chunk)
        try:
            module = read(chunk, standard_table())
        except ReadError as error:
            empty = False
            yield excused(unreadable(error)) if expects_error else unreadable(error)
            continue
        line, offset = chunk.first_line, 0
        for placed in module.functions():
            if not placed.function.is_external:
                start = placed.function.span[0]
                line, offset, empty = line + chunk.text.count("\n", offset, start), start, False
                yield Found(placed, chunk, line, expects_error)
    if empty:
        cause = "there is no function with a body" if source.text.strip() else "the file is empty"
        yield unreadable(ReadError(source, 0, cause))


def excused(result: Result) -> Result:
    """The result in a chunk that says `expected-error`: an error there is what the test wants."""
    if result.verdict not in ("error", "invalid"):
        return result
    reason = f"as the test expects: {result.reason}"
    return Result("declined", reason, result.file, result.line, result.function)


def function_named(source: Source, name: str | None) -> Placed:
    """Without a name, the one function that is not private. Raises `ReadError` or `ValueError`."""
    chunks = (read(chunk, standard_table()) for chunk in lit.chunks(source))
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
