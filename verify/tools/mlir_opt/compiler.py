"""An `mlir-opt`: its version, its passes, and lowering many programs in few processes."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property
from typing import NamedTuple

from verify.ir.text.syntax import DEFAULT_VERSION, NEWEST
from verify.refinement.verdict import Verdict
from verify.tools import process
from verify.tools.mlir_opt import diagnostics, pipelines
from verify.tools.mlir_opt.diagnostics import HUNG
from verify.tools.mlir_opt.replies import (
    MARKER,
    PROGRESS_FLAG,
    PROGRESS_MARK,
    Reply,
    attribute,
    before_death,
)
from verify.tools.process import Finished, ToolError

_PROGRAMS_PER_TIMEOUT = 500
_PROGRAMS_IN_MODULES = 100  # What a run on modules of many functions counts for, besides those.
_SPLIT = "--split-input-file"
_UNVERIFIED = "--verify-each=false"


class Output(NamedTuple):
    """The output, or why there is none: `error`, `declined`, `invalid` or `crash`."""

    text: str = ""
    failure: Verdict | None = None
    reason: str = ""
    hung: bool = False


@cache
def _ask(command: tuple[str, ...], flag: str, seconds: float) -> str:
    finished = process.run([*command, flag], seconds=seconds)
    if finished.status is None:
        raise ToolError(f"{command[0]} hangs: {flag} gave no answer in {seconds:g} s")
    return finished.stdout.decode(errors="replace")


@cache
def _listed(command: tuple[str, ...], indent: int, seconds: float) -> frozenset[str]:
    """The flags that `--help` lists at an indent: options at 2, and passes at 6."""
    text = _ask(command, "--help", seconds)
    return frozenset(re.findall(rf"^ {{{indent}}}--?([\w-]+)", text, re.M))


@dataclass(frozen=True)
class Compiler:
    """`name` is a path, a name or a command line. A run that takes over `timeout` seconds hangs."""

    name: str
    timeout: float

    @cached_property
    def argv(self) -> tuple[str, ...]:
        if os.path.isfile(self.name):
            return (shutil.which(self.name) or os.path.abspath(self.name),)
        words = pipelines.split(self.name)
        if not words or not shutil.which(words[0]):
            debian = re.fullmatch(r"mlir-opt-(\d+)", self.name)
            package = f"mlir-{debian[1] if debian else DEFAULT_VERSION}-tools"
            raise ToolError(f"'{self.name}' was not found; on Debian: apt-get install {package}")
        return tuple(words)

    @cached_property
    def version(self) -> int:
        """Its LLVM version. One that does not say is sent the default spelling."""
        found = re.search(r"LLVM version (\d+)", _ask(self.argv, "--version", self.timeout))
        return min(int(found[1]), NEWEST) if found else DEFAULT_VERSION

    @property
    def pass_names(self) -> frozenset[str]:
        return _listed(self.argv, 6, self.timeout)

    @property
    def option_names(self) -> frozenset[str]:
        return _listed(self.argv, 2, self.timeout)

    def check_passes(self, passes: str) -> None:
        """Raises `ToolError` if the tool fails on its flags alone."""
        flags = pipelines.split(passes)
        finished = process.run([*self.argv, *flags], seconds=self.timeout)
        if not finished.status or diagnostics.death(finished, self.timeout):
            return
        said = finished.stderr.strip().partition("\n")[0] or f"exit status {finished.status}"
        if unknown := re.search(r"argument '-*([\w-]+)|'([\w-]+)' does not refer to", said):
            name = unknown[1] or unknown[2]
            close = get_close_matches(name, self.pass_names | self.option_names, 1)
            said = f"it has no pass --{name}" + (f"; did you mean --{close[0]}?" if close else "")
        raise ToolError(f"{self.name} cannot run '{passes}': {said}")

    def try_all(self, texts: Sequence[str], passes: str) -> list[Reply]:
        """Without asking why one fails."""
        return self._many(texts, pipelines.split(passes), thorough=False)

    def accepts(self, text: str) -> bool:
        return not self._one(text, ["--allow-unregistered-dialect"]).failed

    def disassemble(self, bytecode: bytes) -> str:
        finished = process.run([*self.argv, "--allow-unregistered-dialect"], bytecode, self.timeout)
        if finished.status != 0:
            said = next((message for *_, message in diagnostics.errors(finished.stderr)), "it died")
            raise ToolError(f"{self.name} cannot read this bytecode: {said}")
        return finished.stdout.decode(errors="replace")

    def compile_all(self, texts: Sequence[str], passes: str) -> list[Output]:
        """mlir-opt exits 1 alike for a bad source, a refusal and invalid output. Reruns tell."""
        flags = pipelines.split(passes)
        replies = self._many(texts, flags)
        if all(reply.failed and not reply.parsed for reply in replies):
            self.check_passes(passes)
        outcomes = dict(enumerate(map(_plain_outcome, replies)))
        unclear = [number for number, outcome in outcomes.items() if outcome is None]
        doubted = [number for number in unclear if not replies[number].parsed]
        options = [flag for flag in flags if "unregistered" in flag]
        for number, bare in self._rerun(texts, doubted, options).items():
            rejected = Output(
                "", Verdict.ERROR, f"{self.name} rejects the source: {replies[number].said}"
            )
            reply = replace(replies[number], parsed=True)
            outcomes[number] = rejected if bare.failed else _plain_outcome(reply)
        unclear = [number for number in unclear if outcomes[number] is None]
        for number, again in self._rerun(texts, unclear, [*flags, _UNVERIFIED]).items():
            refused = again.failed and not again.death and again.said == replies[number].said
            verdict = Verdict.DECLINED if refused else Verdict.INVALID
            outcomes[number] = Output(again.text, verdict, replies[number].said)
        return [outcome for outcome in outcomes.values() if outcome]

    def unverified_output(self, texts: Sequence[str], passes: str) -> list[str]:
        """What the passes make of each text, even if the verifier would reject it."""
        return [r.text for r in self._many(texts, [*pipelines.split(passes), _UNVERIFIED])]

    def _rerun(
        self, texts: Sequence[str], numbers: list[int], flags: list[str]
    ) -> dict[int, Reply]:
        return dict(zip(numbers, self._many([texts[n] for n in numbers], flags), strict=True))

    def _run(self, text: str, flags: list[str], count: int) -> tuple[Finished, str]:
        # A small batch gets less patience: running out only has its programs tried apart.
        seconds = self.timeout * (1 if count == 1 else 0.5 + count / _PROGRAMS_PER_TIMEOUT)
        seconds += len(text) >> 20
        if pipelines.pass_name(PROGRESS_FLAG) in self.option_names:
            flags = [*flags, PROGRESS_FLAG]
        finished = process.run([*self.argv, *flags], text.encode(errors="replace"), seconds)
        return finished, diagnostics.death(finished, seconds)

    def _one(self, text: str, flags: list[str]) -> Reply:
        finished, death = self._run(text, flags, 1)
        errors = [message for *_, message in diagnostics.errors(finished.stderr)]
        output = finished.stdout.decode(errors="replace") or "\n"
        parsed = PROGRESS_MARK in finished.stderr
        return Reply(output if finished.status == 0 else "", errors, death, parsed=parsed)

    def _many(
        self, texts: Sequence[str], flags: list[str], *, thorough: bool = True
    ) -> list[Reply]:
        """A death costs only the text that caused it. `thorough` spends runs on each failure."""
        replies: dict[int, Reply] = {}
        pending = list(range(len(texts)))

        def alone(number: int) -> Reply:
            return self._one(texts[number], flags) if thorough else Reply()

        while len(pending) > thorough:
            rest = [texts[number] for number in pending]
            weight = len(rest) + (0 if thorough else _PROGRAMS_IN_MODULES)
            finished, death = self._run(MARKER.join(rest), [*flags, _SPLIT], weight)
            started = min(finished.stderr.count(PROGRESS_MARK), len(rest))
            if death and started:
                replies[pending[started - 1]] = alone(pending[started - 1])
                found = before_death(rest[:started], finished)
            elif not (found := (before_death if death else attribute)(rest, finished)):
                halves = rest[: len(rest) // 2], rest[len(rest) // 2 :]
                found = [Reply()] * len(rest)
                if thorough:
                    found = [reply for half in halves for reply in self._many(half, flags)]
            for number, reply in zip(pending, found, strict=False):
                # An error without a location names no chunk, so only a run of its own tells why.
                unexplained = reply.failed and not (reply.errors or reply.death)
                replies[number] = alone(number) if unexplained else reply
            pending = [number for number in pending if number not in replies]
        replies.update((number, alone(number)) for number in pending)
        return [replies[number] for number in range(len(texts))]


def _plain_outcome(reply: Reply) -> Output | None:
    if reply.death:
        return Output("", Verdict.CRASH, f"the tool {reply.death}", reply.death.startswith(HUNG))
    if not reply.failed:
        return Output(reply.text)
    if diagnostics.is_refusal(reply.errors):
        return Output("", Verdict.DECLINED, reply.said)
    if reply.parsed and diagnostics.is_the_verifiers(reply.said):
        return Output("", Verdict.INVALID, reply.said)
    return None
