"""List the ops that are modelled, generated and lowered."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from verify.cli import options

_HEADINGS = ("modelled op", "versions", "generated", "lowered", "other names")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--markdown", action="store_true", help="print the table of docs/ops.md")
    options.add_dialect(parser)
    options.add_json(parser)


def rows(dialects: Sequence[str] = ()) -> list[dict[str, Any]]:
    from strategies.generation import OPS
    from verify.dialects.loading import load_all, table_with
    from verify.lowering.patterns import standard_patterns

    listed = []
    for name, op in sorted(table_with(load_all(dialects)).ops.items()):
        own = [spelling for spelling in op.spellings if not spelling.borrowed]
        listed.append(
            {
                "name": name,
                "versions": [min(each.since for each in own), max(each.until for each in own)],
                "other_names": sorted({each.name for each in own} - {name}),
                "modelled": True,
                "generated": name in OPS,
                "lowered": name in standard_patterns(),
            }
        )
    return listed


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    marks = ("yes" if row[column] else "-" for column in ("generated", "lowered"))
    return row["name"], "{}-{}".format(*row["versions"]), *marks, ", ".join(row["other_names"])


def markdown(dialects: Sequence[str] = ()) -> str:
    lines = [_HEADINGS, ("---",) * len(_HEADINGS), *map(_cells, rows(dialects))]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def run(arguments: Namespace) -> int:
    from reports.store import FORMAT

    dialects = arguments.dialect or ()
    if arguments.json:
        print(json.dumps({"format": FORMAT, "ops": rows(dialects)}))
    elif arguments.markdown:
        print(markdown(dialects), end="")
    else:
        for cells in (_HEADINGS, *map(_cells, rows(dialects))):
            print("{:40}{:10}{:11}{:9}{}".format(*cells).rstrip())
    return 0
