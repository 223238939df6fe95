"""From the files that `--seeds` names to the functions that a campaign varies."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from verify.campaign.guidance.seeds import Seed, Seeds, UnusableSeed
from verify.campaign.specimens import ops_of
from verify.commands.inputs import Found, functions_in
from verify.commands.loading import load, mlir_files, note_unfollowed_run_lines
from verify.decide.guard import guarded
from verify.decide.result import Result
from verify.faults import UsageError
from verify.ir.errors import ReadError, Unspellable
from verify.ir.text.syntax import OpTable
from verify.ir.types import VectorType, lane_count
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.semantics.definition import OpDef
from verify.semantics.unmodelled import no_model, unmodelled
from verify.tools.mlir_opt.pass_options import passes_in

_MOST_OPS = 200
_LANES_OF_A_SMALL_PROGRAM = 128


def read_seeds(
    given: str | PathLike[str] | Sequence[str | PathLike[str]],
    rewriter: Rewriter,
    table: OpTable[OpDef],
) -> Seeds:
    """Raises `UsageError` for a path that does not exist."""
    paths = [Path(given)] if isinstance(given, str | PathLike) else list(map(Path, given))
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path}: there is no such file or folder of seeds")
    files = (file for path in paths for file in (mlir_files(path) if path.is_dir() else [path]))
    found = [each for file in files for each in _in_file(file, rewriter, table)]
    seeds = [each for each in found if isinstance(each, Seed)]
    skipped = [each for each in found if isinstance(each, UnusableSeed)]
    skipped += [UnusableSeed(str(path), "it holds no .mlir file") for path in paths if not found]
    return Seeds(rewriter, seeds, skipped)


def _in_file(
    path: Path, rewriter: Rewriter, table: OpTable[OpDef]
) -> Iterator[Seed | UnusableSeed]:
    try:
        source = load(path, rewriter)
    except ReadError as error:
        yield _unread(error)
        return
    note_unfollowed_run_lines(source, rewriter)
    lines = rewriter.for_file(source)
    yield from (_unread(line) for line in lines if isinstance(line, ReadError))
    own = (x.pipeline for x in lines if not isinstance(x, ReadError) and x is not rewriter)
    passes = list(dict.fromkeys(filter(passes_in, own))) or [""]
    for found in functions_in(source, table):
        seed = found if isinstance(found, Result) else guarded(_seed, found, rewriter, table)
        if isinstance(seed, Result):
            place = f"{seed.file or source.name}:{seed.line or 1}"
            yield UnusableSeed(place, seed.reason.removeprefix(place).split(": ", 1)[-1])
        elif isinstance(seed, UnusableSeed):
            yield seed
        else:
            yield from (seed._replace(passes=each) for each in passes)


def _cost(program: Program) -> float:
    """It goes by lanes and not by the clock, so that each run makes the same choices."""
    values = program.placed.function.values()
    lanes = sum(lane_count(x.type) if isinstance(x.type, VectorType) else 1 for x in values)
    return round(max(lanes / _LANES_OF_A_SMALL_PROGRAM, 1), 1)


def _unread(error: ReadError) -> UnusableSeed:
    return UnusableSeed(f"{error.source.name}:{error.source.line(error.offset)}", error.cause)


def _seed(found: Found, rewriter: Rewriter, table: OpTable[OpDef]) -> Seed | UnusableSeed:
    place, program = f"{found.chunk.name}:{found.line} @{found.name}", found.program(table)
    if found.expects_error:
        return UnusableSeed(place, "the test expects an error")
    if program.error:
        return UnusableSeed(place, program.error.cause)
    if missing := unmodelled(program.placed):
        return UnusableSeed(place, no_model(missing))
    ops = ops_of(program)
    if lacking := rewriter.lacks.intersection(program.placed.dialects()):
        return UnusableSeed(place, f"the tool lacks the {min(lacking)} dialect")
    if len(ops) > _MOST_OPS:
        return UnusableSeed(place, f"it is past the limit of {_MOST_OPS} ops")
    try:
        return Seed(place, program.text(rewriter.version), ops, _cost(program))
    except Unspellable as lack:
        return UnusableSeed(place, f"MLIR {rewriter.version} cannot spell {lack}")
