"""Running a deciding command: from its flags to its output and exit status."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from verify.cli import options
from verify.cli.progress import progress
from verify.faults import UsageError

if TYPE_CHECKING:
    from verify.commands.job import Job
    from verify.commands.report import Report


def decide(arguments: Namespace, work: "Callable[[Job], Report]") -> int:
    from reports import baseline
    from verify.commands.job import Job

    writes = arguments.write_baseline is not None
    known = arguments.write_baseline or arguments.baseline
    if writes:
        if not known:
            raise UsageError("--write-baseline needs a file, or --baseline")
        baseline.extend(known, [])  # The job reads it, so it must exist.
    shared = ("target", "strict", "solver", "unroll", "spirv_val", "confirm", "out")
    with progress(getattr(arguments, "time", None)) as update:
        job = Job(
            rewriter=options.tool(arguments),
            no_assume=[name for given in arguments.no_assume or () for name in given.split(",")],
            timeout=getattr(arguments, "timeout", None),
            dialects=arguments.dialect or (),
            baseline=known,
            progress=update,
            **{name: getattr(arguments, name) for name in shared},
        )
        report = work(job)
    if writes:
        baseline.extend(known, report.findings)
        for entry in report.findings + report.results:
            if "id" in entry:
                entry["known"] = True
    _show(report.document, arguments)
    if report.document.get("interrupted"):
        return 130
    return report.exit_status(require_proof=arguments.require_proof)


def _show(document: dict[str, Any], arguments: Namespace) -> None:
    if arguments.json:
        print(json.dumps(document))
        return
    from reports.text import render

    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    colour = colour and os.environ.get("TERM") != "dumb"
    sys.stdout.write(render(document, colour=colour, verbose=arguments.verbose))
