"""Running an outside program, with a time limit and never through a shell."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from typing import NamedTuple

_WEEK = 7 * 24 * 3600  # A much longer wait overflows the system's timers.


class ToolError(Exception):
    """A program that is missing or unusable. That is wrong usage, never a finding."""


class Finished(NamedTuple):
    """`status` is None when the program hung, and negative when a signal ended it."""

    status: int | None
    stdout: bytes
    stderr: str


def find(name: str, package: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise ToolError(f"{name} was not found; on Debian: apt-get install {package}")
    return path


def _limit_cpu(pid: int, seconds: float) -> None:
    """Ends a program that spins after its owner was killed, and so cannot end it."""
    if sys.platform == "linux":
        limit = int(seconds * (os.cpu_count() or 1)) + 10
        with suppress(ProcessLookupError, PermissionError):
            resource.prlimit(pid, resource.RLIMIT_CPU, (limit, limit))


def run(command: list[str], stdin: bytes = b"", seconds: float = 30) -> Finished:
    seconds = min(seconds, _WEEK)
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Symbolizing a stack dump takes seconds, and nothing here reads it.
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
            process_group=0,
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from None
    with process:
        try:
            _limit_cpu(process.pid, seconds)
            stdout, stderr = process.communicate(stdin, seconds)
        except BaseException as stopped:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # A wrapper script's children too.
            if not isinstance(stopped, subprocess.TimeoutExpired):
                raise
            return Finished(
                None, stopped.stdout or b"", (stopped.stderr or b"").decode(errors="replace")
            )
    return Finished(process.returncode, stdout, stderr.decode(errors="replace"))
