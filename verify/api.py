"""The Python API; docs/api.md describes it."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from verify.commands.inputs import function_named
from verify.commands.job import Job, PathLike
from verify.commands.loading import load
from verify.commands.lower import lower_file
from verify.commands.report import Report
from verify.dialects.loading import Named, load_all, table_with
from verify.execution.execute import execute
from verify.ir.errors import Source
from verify.lowering.driver import Declined
from verify.rewriters.built_in import BuiltIn
from verify.rewriters.function import TextToText, as_rewriter
from verify.rewriters.protocol import Rewriter

Text = str | os.PathLike[str]
"""A `str` is MLIR text. A `Path` is a file, or for `check` a folder."""


class SharedFlags(TypedDict, total=False):
    """The command line's shared flags, as keyword arguments."""

    target: str | None
    strict: bool
    no_assume: Sequence[str]
    solver: str | None
    timeout: float | None
    unroll: int | None
    spirv_val: bool
    confirm: bool
    dialects: Sequence[Named]
    baseline: PathLike | None
    out: PathLike | None


def _input(given: Text, name: str) -> Source | Path:
    return Source(given, name) if isinstance(given, str) else Path(given)


def _source(given: Text, rewriter: Rewriter | None = None) -> Source:
    return Source(given, "source") if isinstance(given, str) else load(Path(given), rewriter)


def warned(report: Report) -> Report:
    """Issue the run's warnings as Python's, at the line that called the API."""
    for text in report.document["warnings"]:
        warnings.warn(text, stacklevel=3)
    return report


def check(
    source: Text,
    against: Text | TextToText | None = None,
    *,
    function: str | None = None,
    jobs: int = 1,
    each_pass: bool = False,
    step: int | None = None,
    decided: PathLike | None = None,
    **flags: Unpack[SharedFlags],
) -> Report:
    """Decide each function of `source` against a given target, or against a rewriter's output.

    Where `source` is a log, decide each function across each pass that changed it.
    """
    if against is None or callable(against):
        job, target = Job(rewriter=against, **flags), None
    else:
        job, target = Job(**flags), _input(against, "target")
    given = _input(source, "source")
    return warned(job.check(given, target, function, jobs, each_pass, step, decided))


def lower(
    source: Text,
    rewriter: TextToText | None = None,
    *,
    target: str = "shader",
    dialects: Sequence[Named] = (),
) -> str:
    """The lowering of each function, unchecked. Raises `Declined` if one has none."""
    chosen = as_rewriter(rewriter or BuiltIn())
    table = table_with(load_all(dialects))
    text, failures = lower_file(_source(source, chosen), chosen, target, table)
    if failures:
        raise Declined("; ".join(f"{each.verdict}: {each.reason}" for each in failures))
    return text


def run(
    source: Text,
    arguments: Sequence[Any] = (),
    *,
    function: str | None = None,
    dialects: Sequence[Named] = (),
) -> list[Any]:
    """The results of a function: numbers, booleans, "poison", and nested lists of them.

    After them come the final contents of each argument that is a buffer.
    """
    table = table_with(load_all(dialects))
    return execute(function_named(_source(source), table, function), arguments, table)


def fuzz(
    rewriter: TextToText | None = None,
    *,
    ops: Sequence[str] | None = None,
    examples: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    seeds: PathLike | Sequence[PathLike] | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    **flags: Unpack[SharedFlags],
) -> Report:
    """Generate, lower, decide, shrink and group."""
    job = Job(rewriter=rewriter, **flags)
    return warned(job.fuzz(ops, examples, seconds, seed, jobs, cluster, seeds or ()))


def reduce(
    source: Text,
    rewriter: TextToText | None = None,
    *,
    function: str | None = None,
    **flags: Unpack[SharedFlags],
) -> Report:
    """Shrink each failing function, and a tool's passes, while the finding stays the same."""
    return warned(Job(rewriter=rewriter, **flags).reduce(_input(source, "source"), function))


def sweep(
    op: str,
    rewriter: TextToText | None = None,
    *,
    jobs: int = 1,
    cluster: str | None = None,
    **flags: Unpack[SharedFlags],
) -> Report:
    """Decide every shape, position, element type and target of one op."""
    return warned(Job(rewriter=rewriter, **flags).sweep(op, jobs, cluster))
