"""Interpret a function of any dialect.

  lanewise run f.mlir --args '[[1, 2, 3, 4], -0.5, "nan", "0x7fc00001"]'

A vector, tensor or memref is a nested list, and a pointer a flat one. What each buffer holds in the
end follows the results. Exits 1 for undefined behaviour, and 3 for an op without a model.
"""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from verify.cli import options
from verify.faults import UsageError, as_usage


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE", help="a file, or - for standard input")
    parser.add_argument("--args", default="[]", metavar="JSON", help="a list of the arguments")
    parser.add_argument("--function", metavar="NAME", help="which function, if there are several")
    options.add_dialect(parser)
    options.add_json(parser)


def _as_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_json, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def run(arguments: Namespace) -> int:
    from reports.store import FORMAT
    from verify.commands.inputs import function_named
    from verify.commands.loading import load
    from verify.execution.execute import UndefinedBehaviour, run_to_end
    from verify.ir.errors import Unsupported
    from verify.semantics.unmodelled import no_model

    try:
        given = json.loads(arguments.args)
    except json.JSONDecodeError as error:
        raise UsageError(f"--args:{error.lineno}:{error.colno}: {error.msg}") from None
    except RecursionError:
        raise UsageError("--args is nested too deeply") from None
    if not isinstance(given, list):
        raise UsageError("--args must be a list, with one entry for each argument")
    table = options.table(arguments)
    placed = function_named(load(arguments.source), table, arguments.function)
    values, buffers, status, reason = [], {}, 0, ""
    try:
        with as_usage():
            ending = run_to_end(placed, given, table)
        values = _as_json(ending.results)
        buffers = {name: _as_json(contents) for name, contents in ending.buffers.items()}
    except UndefinedBehaviour as behaviour:
        status, reason = 1, str(behaviour)
    except Unsupported as missing:
        status, reason = 3, f"unsupported: {no_model([str(missing)])}"
    if arguments.json:
        name = placed.function.name
        shown = {"format": FORMAT, "function": name, "values": values, "reason": reason}
        print(json.dumps(shown | ({"buffers": buffers} if buffers else {})))
    else:
        after = (f"{name} = {json.dumps(contents)}" for name, contents in buffers.items())
        lines = [*map(json.dumps, values), *after]
        print(reason or "\n".join(lines), file=sys.stderr if reason else None)
    return status
