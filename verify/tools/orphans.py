"""Ending the programs that we started, even if we are killed and cannot do it ourselves."""

import atexit
import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

# Each line lists the process groups that are running. Its input ends when we do, however we do.
_SCRIPT = 'while read -r line; do groups=$line; done; for g in $groups; do kill -9 "-$g"; done'


class _Guard:
    def __init__(self) -> None:
        self.groups: set[int] = set()
        self.lock = threading.Lock()
        self.shell = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        atexit.register(self.shell.communicate)

    def toggle(self, group: int) -> None:
        assert self.shell.stdin
        with self.lock, suppress(BrokenPipeError):
            self.groups ^= {group}
            self.shell.stdin.write(" ".join(map(str, self.groups)).encode() + b"\n")


@cache
def _guard(owner: int) -> _Guard:
    """A forked process gets its own."""
    return _Guard()


@contextmanager
def guarded(group: int) -> Iterator[None]:
    guard = _guard(os.getpid())
    guard.toggle(group)
    try:
        yield
    finally:
        guard.toggle(group)
