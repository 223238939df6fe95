"""An `mlir-opt`: what it says of itself, and one run of it within its limits."""

from __future__ import annotations

import math
import os
import re
import shlex
import shutil
import time
from difflib import get_close_matches
from functools import cache, cached_property
from typing import NamedTuple

from verify.ir.text.syntax import DEFAULT_VERSION, NEWEST
from verify.records import frozen
from verify.refinement.verdict import Verdict
from verify.tools import confinement, process
from verify.tools.mlir_opt import diagnostics, pipelines, writing
from verify.tools.mlir_opt.families import behind_launcher
from verify.tools.mlir_opt.replies import PROGRESS_FLAG, PROGRESS_MARK, ir_in
from verify.tools.process import Finished, Heartbeat, ToolError

GIGABYTES = 2.0
_OVERTIME = 1.7  # In time-outs: enough to find a hang in a batch, and to see it again alone.
_STACK_SECONDS = 30.0
_ANY_DIALECT = "--allow-unregistered-dialect"


class Output(NamedTuple):
    """The output, or why there is none. `obstacle` is as in a `Result`."""

    text: str = ""
    failure: Verdict | None = None
    reason: str = ""
    obstacle: str = ""


@cache
def _ask(command: tuple[str, ...], flag: str, seconds: float) -> str:
    finished = process.run([*command, flag], seconds=seconds)
    if finished.status is None:
        how = "floods" if finished.cap else "hangs"
        raise ToolError(f"{command[0]} {how}: {flag} gave no answer in {seconds:g} s")
    if finished.status < 0:  # To keep its silence as the answer would outlast the outage.
        raise ToolError(f"{command[0]} {flag} {diagnostics.death(finished, seconds)}")
    return finished.stdout.decode(errors="replace")


@cache
def _options(command: tuple[str, ...], seconds: float) -> frozenset[str]:
    return frozenset(re.findall(r"^  --?([\w-]+)", _ask(command, "--help", seconds), re.M))


@cache
def _passes(command: tuple[str, ...], seconds: float) -> frozenset[str]:
    """`--help` lists a pass at an indent of 6, and each of its options at 8."""
    names, current = set(), ""
    for indent, name in re.findall(
        r"^( {6}| {8})--?([\w-]+)", _ask(command, "--help", seconds), re.M
    ):
        current = name if len(indent) == 6 else current
        names.add(name if len(indent) == 6 else f"{current}={name}")
    return frozenset(names)


@frozen
class Compiler:
    """`name` is a path, a name or a command line. A run that takes over `timeout` seconds hangs.

    `confined` says that its passes come from a file. A campaign gives a `deadline`, a time of day.
    With `trusts_crashes`, a program that ends a run among others is not tried again on its own.
    """

    name: str
    timeout: float
    gigabytes: float = GIGABYTES
    confined: bool = False
    deadline: float | None = None
    trusts_crashes: bool = False

    @cached_property
    def argv(self) -> tuple[str, ...]:
        program, *flags = self._words()
        return behind_launcher(shutil.which(program) or program) or program, *flags

    def _words(self) -> tuple[str, ...]:
        if os.path.isfile(self.name):
            return (shutil.which(self.name) or os.path.abspath(self.name),)
        words = pipelines.split(self.name)
        if not words or not shutil.which(words[0]):
            debian = re.fullmatch(r"mlir-opt-(\d+)", self.name)
            package = f"mlir-{debian[1] if debian else DEFAULT_VERSION}-tools"
            how = f"on Debian: apt-get install {package}"
            how = "pip install iree-base-compiler" if self.name == "iree-opt" else how
            raise ToolError(f"'{self.name}' was not found; {how}")
        return tuple(words)

    @cached_property
    def release(self) -> str:
        """The LLVM version as it gives it, such as `22.1.8`, or ""."""
        found = re.search(r"LLVM version (\d\S*)", _ask(self.argv, "--version", self.timeout))
        return found[1] if found else ""

    @cached_property
    def major(self) -> int:
        """One that does not say is sent the default spelling."""
        return int(re.split(r"\D", self.release)[0] or DEFAULT_VERSION)

    @property
    def version(self) -> int:
        """The version whose spelling it is sent."""
        return min(self.major, NEWEST)

    @property
    def pass_names(self) -> frozenset[str]:
        """Its passes, and their options as `PASS=OPTION`."""
        return _passes(self.argv, self.timeout)

    @property
    def option_names(self) -> frozenset[str]:
        return _options(self.argv, self.timeout)

    @property
    def seconds_left(self) -> float:
        if self.deadline is None:
            return math.inf
        return self.deadline + _OVERTIME * self.timeout - time.time()

    def run(
        self,
        text: str,
        flags: list[str],
        seconds: float,
        stall: float = 0,
        *,
        terminal: bool = False,
        symbols: bool = False,
    ) -> Finished:
        """`stall` bounds the time for each chunk, where the tool shows its progress.

        Raises `ToolError` if the tool refuses the flags.
        """
        shows = [PROGRESS_FLAG] * (pipelines.pass_name(PROGRESS_FLAG) in self.option_names)
        finished = process.run(
            [*self.argv, *flags, *shows],
            text.encode(errors="replace"),
            seconds,
            gigabytes=self.gigabytes,
            confined=self._confines(text, flags),
            heartbeat=Heartbeat(PROGRESS_MARK.encode(), stall) if stall else None,
            at_most=self.seconds_left,
            terminal=terminal,
            symbols=symbols,
        )
        has_started = PROGRESS_MARK in finished.stderr
        if said := diagnostics.wrong_usage(finished, has_started=has_started):
            raise self._cannot_run(flags, said)
        return finished

    def _confines(self, text: str, flags: list[str]) -> bool:
        if not (self.confined or writing.has_script(text)):
            return False
        if not confinement.landlock_version() and (
            word := writing.known_writer(flags if self.confined else (), text)
        ):
            raise ToolError(
                f"'{word}' may write a file, and this system has no Landlock to confine the tool"
            )
        return True

    def check_passes(self, passes: str) -> None:
        """Raises `ToolError` if the tool fails on its flags alone."""
        flags = pipelines.split(passes)
        finished = self.run("", flags, self.timeout)
        has_started = PROGRESS_MARK in finished.stderr  # Then they only miss a program.
        if finished.status and not (has_started or diagnostics.death(finished, self.timeout)):
            said = next((message for *_, message in diagnostics.errors(finished.stderr)), "")
            said = said or finished.stderr.strip().rpartition("\n")[2]
            raise self._cannot_run(flags, said or f"exit status {finished.status}")

    def _cannot_run(self, flags: list[str], said: str) -> ToolError:
        if unknown := re.search(r"argument '-*([\w-]+)|'([\w-]+)' does not refer to", said):
            name = unknown[1] or unknown[2]
            known = [each for each in self.pass_names | self.option_names if "=" not in each]
            close = get_close_matches(name, known, 1)
            said = f"it has no pass --{name}" + (f"; did you mean --{close[0]}?" if close else "")
        passes = shlex.join(flag for flag in flags if flag != "--split-input-file")
        return ToolError(f"{self.name} cannot run '{passes}': {said}")

    def objection(self, text: str) -> str:
        """Why it does not give the text back when it runs no pass, or ""."""
        finished = self.run(text, [_ANY_DIALECT], self.timeout)
        said = [message for *_, message in diagnostics.errors(finished.stderr)]
        if how := diagnostics.death(finished, self.timeout):
            return f"it {how}"
        if said or finished.status:
            last_words = finished.stderr.strip().rpartition("\n")[2]
            return said[-1] if said else last_words or f"exit status {finished.status}"
        return "" if ir_in(finished.stdout.decode(errors="replace")) else "its output is cut off"

    def stack(self, text: str, passes: str) -> str:
        """Where it dies on this text, or "" if it does not say."""
        finished = self.run(text, pipelines.split(passes), _STACK_SECONDS, symbols=True)
        return diagnostics.stack(finished.stderr)

    def disassemble(self, bytecode: bytes) -> str:
        command = [*self.argv, _ANY_DIALECT]
        finished = process.run(command, bytecode, self.timeout, gigabytes=self.gigabytes)
        if finished.status != 0:
            said = next((message for *_, message in diagnostics.errors(finished.stderr)), "it died")
            raise ToolError(f"{self.name} cannot read this bytecode: {said}")
        return finished.stdout.decode(errors="replace")
