"""Running a deciding command in a terminal: progress, output and exit status."""

import json
import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from verify.cli import options

if TYPE_CHECKING:
    from verify.campaign.commands import Job
    from verify.campaign.report import Report

_QUIET_SECONDS = 0.3
_LOG_SECONDS = 30


def decide(arguments: Namespace, work: "Callable[[Job], Report]") -> int:
    from reports import baseline
    from verify.campaign.commands import Job

    writes = arguments.write_baseline is not None
    written = arguments.write_baseline or arguments.baseline
    if writes and not written:
        raise ValueError("--write-baseline needs a file, or --baseline")
    known = written if writes else arguments.baseline
    if writes:
        baseline.extend(written, [])
    shared = ("target", "strict", "solver", "timeout", "spirv_val", "confirm", "out")
    with _progress(getattr(arguments, "time", None)) as progress:
        job = Job(
            rewriter=options.tool(arguments),
            no_assume=[name for given in arguments.no_assume or () for name in given.split(",")],
            baseline=known,
            progress=progress,
            **{name: getattr(arguments, name) for name in shared},
        )
        report = work(job)
    if writes:
        baseline.extend(written, report.findings)
        for entry in report.findings + report.results:
            entry.update({"known": True} if "id" in entry else {})
    show(report.document, arguments)
    if report.document.get("interrupted"):
        return 130
    return report.exit_status(require_proof=arguments.require_proof)


def show(document: dict[str, Any], arguments: Namespace) -> None:
    if arguments.json:
        print(json.dumps(document))
        return
    from reports.text import render

    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    colour = colour and os.environ.get("TERM") != "dumb"
    write(render(document, colour=colour, verbose=arguments.verbose))


def write(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def _progress(seconds: float | None) -> Iterator[Callable[[int, int | None, int], None]]:
    """A bar on a terminal, and a line now and then in a log. A quick run shows neither."""
    started = logged = time.monotonic()
    bar: Any = None

    def update(done: int, total: int | None, findings: int) -> None:
        nonlocal bar, logged
        now, text = time.monotonic(), f"{done:,} decided, {findings} findings"
        if not sys.stderr.isatty():
            if now > logged + _LOG_SECONDS:
                logged = now
                print(f"{now - started:.0f} s: {text}", file=sys.stderr)
        elif now > started + _QUIET_SECONDS:
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(text, total=1 if total or seconds else None)
            share = max(done / total if total else 0, (now - started) / seconds if seconds else 0)
            bar.update(bar.task_ids[0], description=text, completed=share)

    with ExitStack() as stack:
        yield update
