"""Running an outside program within limits, never through a shell, and leaving nothing behind."""

import math
import os
import selectors
import shutil
import signal
import subprocess
import time
import tty
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from verify.tools import confinement
from verify.tools.orphans import guarded

if TYPE_CHECKING:
    import psutil

MAX_OUTPUT = 128 << 20
_TICK = 0.1  # Seconds between two looks at a program's memory.
_FIRST_LOOK = 0.25  # Most runs are over by then.
_KEPT_OF_A_FLOOD = 1 << 20
_TRICKLE, _PAUSE = 2048, 0.001  # After so few bytes, more may gather for so many seconds.


class ToolError(Exception):
    """A program that is missing or unusable. That is wrong usage, never a finding."""


class Finished(NamedTuple):
    """`status` is negative when a signal ended the program, and None when we did.

    We end one that hangs, or that goes past the cap which `cap` names.
    """

    status: int | None
    stdout: bytes
    stderr: str
    cap: str = ""


class Heartbeat(NamedTuple):
    """Each time that `mark` shows on standard error, the time limit becomes `seconds` from then."""

    mark: bytes
    seconds: float


def find(name: str, package: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise ToolError(f"{name} was not found; on Debian: apt-get install {package}")
    return path


def run(
    command: list[str],
    stdin: bytes = b"",
    seconds: float = 30,
    *,
    gigabytes: float = math.inf,
    confined: bool = False,
    heartbeat: Heartbeat | None = None,
    at_most: float = math.inf,
    terminal: bool = False,
    symbols: bool = False,
) -> Finished:
    """A `confined` program can write only in a scratch folder. No heartbeat extends `at_most`.

    LLVM does not buffer what it prints to a `terminal`. `symbols` in a stack dump take seconds.
    """
    with ExitStack() as stack:
        env = {**os.environ, **({} if symbols else {"LLVM_DISABLE_SYMBOLIZATION": "1"})}
        ours, theirs = _output(terminal)  # A confined thread could not open a terminal.
        output = stack.enter_context(open(ours, "rb", buffering=0))
        far_end = stack.enter_context(open(theirs, "wb", buffering=0))
        start = partial(_start, command, env, theirs)
        if confined:
            scratch = env["TMPDIR"] = stack.enter_context(confinement.scratch_folder())
            command = [word.replace(confinement.SCRATCH, scratch) for word in command]
            start = partial(confinement.confined, partial(_start, command, env, theirs), scratch)
        process = stack.enter_context(start())
        process.stdout = output
        far_end.close()
        stack.enter_context(guarded(process.pid))
        stack.callback(_kill, process)
        return _Watch(process, stdin).until_done(seconds, at_most, gigabytes, heartbeat)


def _output(terminal: bool) -> tuple[int, int]:
    """The ends to read and to write."""
    if not terminal:
        return os.pipe()
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    return ours, theirs


def _start(command: list[str], env: dict[str, str], stdout: int) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=stdout, stderr=pipe, env=env, process_group=0
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from None


def _receive(descriptor: int) -> bytes:
    """A terminal ends with an error."""
    with suppress(OSError):
        return os.read(descriptor, 1 << 16)
    return b""


def _family(pid: int) -> "list[psutil.Process]":
    import psutil  # Late, as a quick run never needs it.

    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def _resident_bytes(pid: int) -> int:
    """Not the address space, of which a sanitizer reserves terabytes."""
    import psutil

    total = 0
    for member in _family(pid):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """Its whole group, and those of its children that have left the group."""
    running = _family(process.pid) if process.poll() is None else []
    for pid in (-process.pid, *(member.pid for member in running)):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)


class _Watch:
    """`Popen.communicate` would keep any amount of output, and wait for whoever holds a pipe."""

    def __init__(self, process: "subprocess.Popen[bytes]", stdin: bytes) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.process, self.unsent = process, memoryview(stdin)
        self.stdout, self.stderr = bytearray(), bytearray()
        self.pipes = selectors.PollSelector()
        self.pipes.register(process.stdout, selectors.EVENT_READ, self.stdout)
        self.pipes.register(process.stderr, selectors.EVENT_READ, self.stderr)
        self.pipes.register(process.stdin, selectors.EVENT_WRITE)
        os.set_blocking(process.stdin.fileno(), False)

    def until_done(
        self, seconds: float, at_most: float, gigabytes: float, heartbeat: Heartbeat | None
    ) -> Finished:
        began = time.monotonic()
        limit, next_look = seconds, _FIRST_LOOK
        while True:
            had_ended, heard = self.process.poll() is not None, len(self.stderr)
            if self.pipes.get_map():
                is_quiet = not self._exchange()
            else:
                is_quiet = True
                with suppress(subprocess.TimeoutExpired):
                    return self._finished(self.process.wait(_TICK))
            elapsed = time.monotonic() - began
            if heartbeat and self.stderr.find(heartbeat.mark, heard) >= 0:
                limit = elapsed + heartbeat.seconds
            if len(self.stdout) + len(self.stderr) > MAX_OUTPUT:
                said = self.stderr[:_KEPT_OF_A_FLOOD].decode(errors="replace")
                return Finished(None, b"", said, f"{MAX_OUTPUT >> 20} MB on its output")
            if had_ended and is_quiet:  # A child that it left may hold the pipes for ever.
                return self._finished(self.process.returncode)
            if elapsed > next_look and gigabytes < math.inf:
                next_look = elapsed + _TICK
                if _resident_bytes(self.process.pid) > gigabytes * 2**30:
                    return self._finished(None, f"{gigabytes:g} GB on its memory")
            if elapsed > min(limit, at_most):
                return self._finished(self.process.returncode)

    def _exchange(self) -> bool:
        """Whether any pipe was ready within a tick.

        LLVM writes to standard error word by word, and waking for each would slow both sides.
        """
        ready, received = self.pipes.select(_TICK), 0
        for pipe, _ in ready:
            if pipe.data is None:
                self._send(pipe.fd)
            elif data := _receive(pipe.fd):
                pipe.data.extend(data)
                received += len(data)
            else:
                self.pipes.unregister(pipe.fd)
        if 0 < received < _TRICKLE and not self.unsent and self.process.poll() is None:
            time.sleep(_PAUSE)
        return bool(ready)

    def _send(self, descriptor: int) -> None:
        try:
            self.unsent = self.unsent[os.write(descriptor, self.unsent) :]
        except BrokenPipeError:
            self.unsent = self.unsent[:0]
        if not self.unsent:
            assert self.process.stdin
            self.pipes.unregister(descriptor)
            self.process.stdin.close()

    def _finished(self, status: int | None, cap: str = "") -> Finished:
        return Finished(status, bytes(self.stdout), self.stderr.decode(errors="replace"), cap)
