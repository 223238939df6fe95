"""Solvers, each in a process that is killed when it overruns."""

import atexit
import json
import os
import select
import subprocess
import sys
import threading
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from verify.solving.smtlib import Query

Answer = list[int] | str
"""The values of the query's variables, or "unsat", or "unknown"."""

_GRACE_SECONDS = 0.25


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
        request = [query.text, [variable.width for variable in query.variables], seconds]
        with self._lock:
            line = b""
            try:
                line = self._exchange(json.dumps(request).encode() + b"\n", seconds)
            except BrokenPipeError:
                pass
            finally:
                if not line:
                    self.stop()
        answer: Answer = json.loads(line) if line else "unknown"
        return answer

    def start(self) -> float:
        """Have a process ready. Gives the seconds that this took, which no query is charged."""
        began = time.monotonic()
        with self._lock:
            if self._process and self._process.poll() is not None:
                self.stop()
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, str(Path(__file__).with_name("solver_process.py")), self.name],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
                assert self._process.stdout
                self._process.stdout.readline()
        return time.monotonic() - began

    def _exchange(self, request: bytes, seconds: float) -> bytes:
        self.start()
        process = self._process
        assert process and process.stdin and process.stdout
        process.stdin.write(request)
        process.stdin.flush()
        ready, _, _ = select.select([process.stdout], [], [], seconds + _GRACE_SECONDS)
        return process.stdout.readline() if ready else b""

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()


@cache
def solver(name: str) -> Solver:
    """This process's solver of that name."""
    return Solver(name)
