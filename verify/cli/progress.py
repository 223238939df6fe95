"""How far a command has come, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_QUIET_SECONDS = 0.3
_LOG_SECONDS = 30


@contextmanager
def progress(seconds: float | None) -> Iterator[Callable[[int, int | None, int], None]]:
    """A bar on a terminal, and a line now and then in a log. A quick run shows neither."""
    started = logged = time.monotonic()
    bar: Any = None
    is_terminal = sys.stderr.isatty()

    def update(done: int, total: int | None, findings: int) -> None:
        nonlocal bar, logged
        now = time.monotonic()
        if now <= (started + _QUIET_SECONDS if is_terminal else logged + _LOG_SECONDS):
            return
        text = f"{done:,} decided, {findings} findings"
        if not is_terminal:
            logged = now
            print(f"{now - started:.0f} s: {text}", file=sys.stderr)
        else:
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(text, total=1 if total or seconds else None)
            share = max(done / total if total else 0, (now - started) / seconds if seconds else 0)
            bar.update(bar.task_ids[0], description=text, completed=share)

    with ExitStack() as stack:
        yield update
