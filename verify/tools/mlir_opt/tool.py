"""An `mlir-opt`: its version, its passes, and lowering many programs in few processes."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property
from typing import NamedTuple

from verify.ir.text.syntax import NEWEST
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
_SPLIT = "--split-input-file"
_UNVERIFIED = "--verify-each=false"


class Lowered(NamedTuple):
    """The output, or why there is none: `error`, `declined`, `invalid` or `crash`."""

    text: str = ""
    failure: str = ""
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
class Tool:
    """An `mlir-opt`, or anything that acts like one, as a rewriter.

    `command` is a path or a name; any other value is split as a command line. Without `passes`
    it runs its version's full conversion to SPIR-V. A run that takes over `timeout` seconds hangs.
    """

    command: str | os.PathLike[str]
    passes: str | None = None
    timeout: float = field(default=5.0, kw_only=True)

    def __call__(self, text: str) -> str:
        """The output for a text in this tool's own spelling. Raises `ToolError` if it fails."""
        [lowered] = self.lower_all([text])
        if lowered.failure:
            raise ToolError(f"{lowered.failure}: {lowered.reason}")
        return lowered.text

    @property
    def name(self) -> str:
        return os.fspath(self.command)

    @cached_property
    def argv(self) -> tuple[str, ...]:
        if os.path.isfile(self.name):
            return (shutil.which(self.name) or os.path.abspath(self.name),)
        words = pipelines.split(self.name)
        if not words or not shutil.which(words[0]):
            debian = re.fullmatch(r"mlir-opt-(\d+)", self.name)
            package = f"mlir-{debian[1] if debian else NEWEST}-tools"
            raise ToolError(f"'{self.name}' was not found; on Debian: apt-get install {package}")
        return tuple(words)

    @cached_property
    def version(self) -> int:
        """Its LLVM version. One that does not say is taken for the newest."""
        found = re.search(r"LLVM version (\d+)", _ask(self.argv, "--version", self.timeout))
        return min(int(found[1]), NEWEST) if found else NEWEST

    @property
    def pass_names(self) -> frozenset[str]:
        return _listed(self.argv, 6, self.timeout)

    @property
    def option_names(self) -> frozenset[str]:
        return _listed(self.argv, 2, self.timeout)

    @property
    def pipeline(self) -> str:
        return pipelines.full_conversion(self.version) if self.passes is None else self.passes

    def check_passes(self) -> None:
        """Raises `ToolError` if the tool fails on its flags alone."""
        flags = pipelines.split(self.pipeline)
        finished = process.run([*self.argv, *flags], seconds=self.timeout)
        if not finished.status or diagnostics.death(finished, self.timeout):
            return
        said = finished.stderr.strip().partition("\n")[0] or f"exit status {finished.status}"
        if unknown := re.search(r"argument '-*([\w-]+)|'([\w-]+)' does not refer to", said):
            name = unknown[1] or unknown[2]
            close = get_close_matches(name, self.pass_names | self.option_names, 1)
            said = f"it has no pass --{name}" + (f"; did you mean --{close[0]}?" if close else "")
        raise ToolError(f"{self.name} cannot run '{self.pipeline}': {said}")

    def try_all(self, texts: Sequence[str]) -> list[tuple[str, list[int]]]:
        """Without asking why one fails: each output, or the lines of its errors."""
        flags = [*pipelines.split(self.pipeline), _SPLIT]
        replies: dict[int, Reply] = {}
        while pending := [number for number in range(len(texts)) if number not in replies]:
            rest = [texts[number] for number in pending]
            finished, death = self._run(MARKER.join(rest), flags, len(rest) + 100)
            if death and (started := min(finished.stderr.count(PROGRESS_MARK), len(rest))):
                replies[pending[started - 1]] = Reply()
                found = before_death(rest[:started], finished)
            else:
                found = (not death and attribute(rest, finished)) or [Reply()] * len(rest)
            replies.update(zip(pending, found, strict=False))
        return [(reply.text, reply.lines) for _, reply in sorted(replies.items())]

    def accepts(self, text: str) -> bool:
        return not self._one(text, ["--allow-unregistered-dialect"]).failed

    def disassemble(self, bytecode: bytes) -> str:
        finished = process.run([*self.argv, "--allow-unregistered-dialect"], bytecode, self.timeout)
        if finished.status != 0:
            said = next((message for *_, message in diagnostics.errors(finished.stderr)), "it died")
            raise ToolError(f"{self.name} cannot read this bytecode: {said}")
        return finished.stdout.decode(errors="replace")

    def lower_all(self, texts: Sequence[str]) -> list[Lowered]:
        """mlir-opt exits 1 alike for a bad source, a refusal and invalid output. Reruns tell."""
        flags = pipelines.split(self.pipeline)
        replies = self._many(texts, flags)
        if all(reply.failed and not reply.parsed for reply in replies):
            self.check_passes()
        outcomes = dict(enumerate(map(_plain_outcome, replies)))
        unclear = [number for number, outcome in outcomes.items() if outcome is None]
        doubted = [number for number in unclear if not replies[number].parsed]
        options = [flag for flag in flags if "unregistered" in flag]
        for number, bare in self._rerun(texts, doubted, options).items():
            rejected = Lowered(
                "", "error", f"{self.name} rejects the source: {replies[number].said}"
            )
            reply = replace(replies[number], parsed=True)
            outcomes[number] = rejected if bare.failed else _plain_outcome(reply)
        unclear = [number for number in unclear if outcomes[number] is None]
        for number, again in self._rerun(texts, unclear, [*flags, _UNVERIFIED]).items():
            refused = again.failed and not again.death and again.said == replies[number].said
            verdict = "declined" if refused else "invalid"
            outcomes[number] = Lowered(again.text, verdict, replies[number].said)
        return [outcome for outcome in outcomes.values() if outcome]

    def unverified_output(self, texts: Sequence[str]) -> list[str]:
        """What the passes make of each text, even if the verifier would reject it."""
        return [r.text for r in self._many(texts, [*pipelines.split(self.pipeline), _UNVERIFIED])]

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

    def _many(self, texts: Sequence[str], flags: list[str]) -> list[Reply]:
        replies: dict[int, Reply] = {}
        pending = list(range(len(texts)))
        while len(pending) > 1:
            rest = [texts[number] for number in pending]
            finished, death = self._run(MARKER.join(rest), [*flags, _SPLIT], len(rest))
            started = min(finished.stderr.count(PROGRESS_MARK), len(rest))
            if death and started:
                suspect = pending[started - 1]
                replies[suspect] = self._one(texts[suspect], flags)
                found = before_death(rest[:started], finished)
            elif not (found := (before_death if death else attribute)(rest, finished)):
                half = len(rest) // 2
                found = self._many(rest[:half], flags) + self._many(rest[half:], flags)
            for number, reply in zip(pending, found, strict=False):
                # An error without a location names no chunk, so only a run of its own tells why.
                unexplained = reply.failed and not (reply.errors or reply.death)
                replies[number] = self._one(texts[number], flags) if unexplained else reply
            pending = [number for number in pending if number not in replies]
        replies.update((number, self._one(texts[number], flags)) for number in pending)
        return [replies[number] for number in range(len(texts))]


def _plain_outcome(reply: Reply) -> Lowered | None:
    if reply.death:
        return Lowered("", "crash", f"the tool {reply.death}", reply.death.startswith(HUNG))
    if not reply.failed:
        return Lowered(reply.text)
    if diagnostics.is_refusal(reply.errors):
        return Lowered("", "declined", reply.said)
    if reply.parsed and diagnostics.is_the_verifiers(reply.said):
        return Lowered("", "invalid", reply.said)
    return None
