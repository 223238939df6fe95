"""Solvers, each in a process that is killed when it overruns."""

import atexit
import json
import os
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from verify.solving.smtlib import Query

Answer = list[int] | str
"""The values of the query's variables, or "unsat", or "unknown"."""

_GRACE_SECONDS = 0.25
_SCRIPT = Path(__file__).with_name("solver_process.py")


class Died(Exception):
    """A solver's process ended by itself, or by another's hand. The message says how."""


class CannotStart(Died):
    """It ended before its first query."""


@cache
def installed() -> tuple[str, ...]:
    """The solvers on this machine, in the order in which to try them."""
    return ("bitwuzla", "z3") if find_spec("bitwuzla") else ("z3",)


class Solver:
    def __init__(self, name: str) -> None:
        self.name = name
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        """Two processes that shared a solver would read each other's answers."""
        self._process, self._lock = None, threading.RLock()

    def ask(self, query: Query, seconds: float) -> Answer:
        """Raises `Died`."""
        request = [query.text, [variable.width for variable in query.variables], seconds]
        with self._lock:
            self.start()
            try:
                return self._exchange(json.dumps(request).encode() + b"\n", seconds)
            except BaseException:  # Else its answer would be taken for that of the next query.
                self.stop()
                raise

    def start(self) -> float:
        """Have a process ready. Gives the seconds that this took, which no query is charged."""
        began = time.monotonic()
        with self._lock:
            if self._process and self._process.poll() is not None:
                self.stop()
            if self._process is None:
                try:
                    self._process = subprocess.Popen(
                        [sys.executable, _SCRIPT, self.name],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.DEVNULL,
                    )
                    self._read()
                except BaseException as failure:
                    self.stop()
                    if isinstance(failure, OSError | Died):
                        raise CannotStart(str(failure)) from None
                    raise
        return time.monotonic() - began

    def _exchange(self, request: bytes, seconds: float) -> Answer:
        process = self._process
        assert process and process.stdin and process.stdout
        with suppress(BrokenPipeError):  # What is left to read says why.
            process.stdin.write(request)
            process.stdin.flush()
        ready, _, _ = select.select([process.stdout], [], [], seconds + _GRACE_SECONDS)
        if ready:
            return self._read()
        self.stop()
        return "unknown"

    def _read(self) -> Answer:
        assert self._process and self._process.stdout
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            status = self._process.wait()
            raise Died(signal.strsignal(-status) if status < 0 else f"exit status {status}")
        message: Answer | dict[str, str] = json.loads(line)
        if isinstance(message, dict):
            raise Died(message["died"].partition("\n")[0])
        return message

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()


@cache
def solver(name: str) -> Solver:
    """This process's solver of that name."""
    return Solver(name)
