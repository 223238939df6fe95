"""Render stored results.

lanewise report campaign --format html -o report.html
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from reports.render import FORMATS, render
from reports.store import RESULTS, Folder, StoreError, write_whole


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a folder that --out wrote")
    parser.add_argument("--format", choices=FORMATS, default="text", help="(default: text)")
    parser.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    parser.add_argument("--json", action="store_true", help="the same as --format json")


def run(arguments: Namespace) -> int:
    document = Folder(arguments.folder).load()
    try:
        text = render(document, "json" if arguments.json else arguments.format)
    except Exception as error:  # The views trust each field, and a stored one may hold anything.
        raise StoreError(f"{Path(arguments.folder, RESULTS)} is damaged: {error!r}") from None
    if arguments.output:
        write_whole(Path(arguments.output), text)
    else:
        sys.stdout.write(text)
    return 0
