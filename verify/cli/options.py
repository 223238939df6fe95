"""The flags that commands share."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any, TypeVar

from verify.faults import UsageError
from verify.notices import warn
from verify.refinement.assumptions import ASSUMPTIONS

if TYPE_CHECKING:
    from verify.ir.text.syntax import OpTable
    from verify.rewriters.tool import Tool
    from verify.semantics.definition import OpDef

_MIN_TOOL_SECONDS = 2.0  # On a busy machine, a shorter wait would call a slow start a hang.

Number = TypeVar("Number", int, float)


def positive(kind: type[Number]) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not 0 < kind(text) < inf:
            raise ArgumentTypeError(f"must be a positive number, not {text}")
        return kind(text)

    return number


class _Last(Action):
    """The last value counts. A user who gives two may think that both are run."""

    def __call__(self, parser: ArgumentParser, given: Namespace, value: Any, *unused: Any) -> None:
        if (earlier := getattr(given, self.dest, None)) is not None:
            warn(f"--{self.dest} is given twice, so '{earlier}' is ignored; only the last is used")
        setattr(given, self.dest, value)


def add_rewriter(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("lowering").add_argument
    tool = "an mlir-opt, or a command line (default: built-in)"
    add("--tool", action=_Last, metavar="PATH", help=tool)
    add("--passes", action=_Last, help="the tool's passes, such as '--canonicalize --cse'")
    add("--tool-memory", type=positive(float), metavar="GB", help="the tool's cap (default: 2)")
    add("--target", help="shader, shader-full, kernel, or a #spirv.target_env")
    add_dialect(parser)


def add_dialect(parser: ArgumentParser) -> None:
    own = "load your own ops from a Python module or file; may be repeated"
    parser.add_argument("--dialect", action="append", metavar="MODULE", help=own)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_deciding(parser: ArgumentParser) -> None:
    add_rewriter(parser)
    add = parser.add_argument_group("deciding").add_argument
    add("--strict", action="store_true", help="drop every default assumption")
    names = ", ".join(ASSUMPTIONS)
    add("--no-assume", action="append", metavar="NAME", help=f"drop one of: {names}")
    add("--solver", choices=["z3"], help="use this solver alone")
    add("--timeout", type=positive(float), metavar="SECONDS", help="the limit for one function")
    add(
        "--unroll",
        type=positive(int),
        metavar="N",
        help="the trips of a loop that a proof covers when it cannot cover all (default: 8)",
    )
    add("--spirv-val", action="store_true", help="also validate the output with spirv-val")
    add("--confirm", action="store_true", help="run each witness on mlir-runner and Vulkan")
    add = parser.add_argument_group("results").add_argument
    add("--out", metavar="DIR", help="store the results, for `report` and `replay`")
    add("--baseline", metavar="FILE", help="findings listed here do not fail the run")
    add(
        "--write-baseline",
        nargs="?",
        const="",
        metavar="FILE",
        help="add this run's findings to FILE (default: the baseline)",
    )
    add("--require-proof", action="store_true", help="exit 3 unless everything is proved")
    add("-v", "--verbose", action="store_true", help="leave nothing out")
    add_json(parser)


def add_workers(parser: ArgumentParser, *, cluster: bool = True) -> None:
    add = parser.add_argument_group("workers").add_argument
    add("--jobs", "-j", type=positive(int), metavar="N", help="use N local processes")
    if cluster:
        add("--cluster", metavar="ADDRESS", help="use a dask.distributed scheduler")


def table(arguments: Namespace) -> "OpTable[OpDef]":
    from verify.dialects.loading import load_all, table_with

    return table_with(load_all(arguments.dialect or ()))


def tool(arguments: Namespace) -> "Tool | None":
    """None stands for the built-in rewriter."""
    if arguments.tool in (None, "built-in"):
        if arguments.passes is not None:
            raise UsageError("--passes needs --tool; the built-in rewriter has no passes")
        return None
    from verify.rewriters.tool import Tool

    named = Tool(arguments.tool, arguments.passes)
    if seconds := getattr(arguments, "timeout", None):
        named = replace(named, timeout=max(seconds, _MIN_TOOL_SECONDS))
    if gigabytes := getattr(arguments, "tool_memory", None):
        named = replace(named, memory=gigabytes)
    _ = named.compiler.argv  # Says at once if it is missing.
    return named
