"""From a text to the functions in it."""

from collections.abc import Iterator
from dataclasses import replace

from verify.decide.guard import ours
from verify.decide.result import Result
from verify.faults import UsageError
from verify.ir.errors import LimitError, ReadError, Source
from verify.ir.program import Placed
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.records import frozen
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt import lit


@frozen(eq=False)
class Found:
    """A function with a body, and where it stands."""

    placed: Placed
    chunk: Source
    line: int
    expects_error: bool

    @property
    def name(self) -> str:
        return self.placed.function.name

    @property
    def text(self) -> str:
        return self.chunk.text[slice(*self.placed.function.span)]

    @property
    def place(self) -> str:
        return self.chunk.locate(self.placed.function.span[0])

    def program(self, table: OpTable[OpDef]) -> Program:
        return Program.of(self.placed, table, self.chunk.name, self.line)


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
    except Exception as error:
        return [replace(ours(error), file=chunk.name, line=chunk.first_line)]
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
    if result.verdict not in (Verdict.ERROR, Verdict.INVALID) or result.obstacle == "internal":
        return result
    reason = f"as the test expects: {result.reason}"
    return Result(Verdict.DECLINED, reason, result.file, result.line, result.function)


def function_named(source: Source, table: OpTable[OpDef], name: str | None) -> Placed:
    """Without a name, the one function that is not private. Raises `ReadError` or `UsageError`."""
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
        raise UsageError(f"name one function of {source.name}: {names}")
    return chosen[0]
