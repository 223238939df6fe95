"""Print the lowering of each function of a file, unchecked."""

import json
import sys
from argparse import ArgumentParser, Namespace

from verify.cli import options
from verify.refinement.verdict import Verdict


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="a file, or - for standard input")
    options.add_rewriter(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    from reports.store import FORMAT
    from verify.commands.loading import load
    from verify.commands.lower import lower_file
    from verify.rewriters.built_in import BuiltIn

    tool = options.tool(arguments)
    source = load(arguments.source, tool)
    text, failures = lower_file(
        source, tool or BuiltIn(), arguments.target or "shader", options.table(arguments)
    )
    if arguments.json:
        results = [failure.as_json() for failure in failures]
        print(json.dumps({"format": FORMAT, "target": text, "results": results}))
    else:
        sys.stdout.write(text)
        for failure in failures:
            name = f"  @{failure.function}" if failure.function else ""
            print(f"{failure.verdict}{name}  {failure.reason}", file=sys.stderr)
    if any(failure.is_finding for failure in failures):
        return 1
    return 2 if any(failure.verdict == Verdict.ERROR for failure in failures) else 0 if text else 3
