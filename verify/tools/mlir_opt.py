"""An `mlir-opt`: its version, its passes, and lowering many programs in few processes."""

from __future__ import annotations

import os
import re
import shutil
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from itertools import accumulate

from verify.ir.syntax import NEWEST
from verify.tools import diagnostics, pipelines, process
from verify.tools.process import Finished, ToolError

REJECTED = "rejects the source"

_MARKER = "// -----\n"
_MARKER_LINE = re.compile(r"^// -----\n", re.M)
_TOP_LEVEL_END = re.compile(r"(?<=^}\n)", re.M)
_BATCH_SECONDS, _SECONDS_PER_PROGRAM = 1.5, 0.01
_PROGRESS_FLAG = "--dump-pass-pipeline"  # Prints at each chunk, so it shows which one crashed.


@dataclass(frozen=True)
class Lowered:
    """The output, or why there is none: `error`, `declined`, `invalid` or `crash`."""

    text: str = ""
    failure: str = ""
    reason: str = ""


@dataclass(frozen=True)
class _Reply:
    """What one run said about one program."""

    text: str = ""
    errors: list[str] = field(default_factory=list)
    death: str = ""

    @property
    def failed(self) -> bool:
        return bool(self.death) or not self.text


@cache
def _ask(command: tuple[str, ...], flag: str, seconds: float) -> str:
    finished = process.run([*command, flag], seconds=seconds)
    if finished.status is None:
        raise ToolError(f"{command[0]} hangs: {flag} gave no answer in {seconds:g} s")
    return finished.stdout.decode(errors="replace")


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

    @property
    def argv(self) -> tuple[str, ...]:
        if os.path.isfile(self.name):
            return (shutil.which(self.name) or os.path.abspath(self.name),)
        words = pipelines.split(self.name)
        if not words or not shutil.which(words[0]):
            debian = re.fullmatch(r"mlir-opt-(\d+)", self.name)
            package = f"mlir-{debian[1] if debian else NEWEST}-tools"
            raise ToolError(f"'{self.name}' was not found; on Debian: apt-get install {package}")
        return tuple(words)

    @property
    def version(self) -> int:
        """Its LLVM version. One that does not say is taken for the newest."""
        found = re.search(r"LLVM version (\d+)", _ask(self.argv, "--version", self.timeout))
        return min(int(found[1]), NEWEST) if found else NEWEST

    @property
    def pass_names(self) -> frozenset[str]:
        return frozenset(re.findall(r"^ {6}--([\w-]+)", self._help, re.M))

    @property
    def option_names(self) -> frozenset[str]:
        return frozenset(re.findall(r"^ {2}--?([\w-]+)", self._help, re.M))

    @property
    def _help(self) -> str:
        return _ask(self.argv, "--help", self.timeout)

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

    def try_lowering(self, text: str) -> str | None:
        """The output, or None for any failure."""
        reply = self._one(text, pipelines.split(self.pipeline))
        return None if reply.failed else reply.text

    def accepts(self, text: str) -> bool:
        return not self._one(text, ["--allow-unregistered-dialect"]).failed

    def disassemble(self, bytecode: bytes) -> str:
        finished = process.run([*self.argv, "--allow-unregistered-dialect"], bytecode, self.timeout)
        if finished.status != 0:
            said = next((message for _, message in diagnostics.errors(finished.stderr)), "it died")
            raise ToolError(f"{self.name} cannot read this bytecode: {said}")
        return finished.stdout.decode(errors="replace")

    def lower_all(self, texts: Sequence[str]) -> list[Lowered]:
        """mlir-opt exits 1 alike for a bad source, a refusal and invalid output. Reruns tell."""
        flags = pipelines.split(self.pipeline)
        replies = self._many(texts, flags)
        if all(reply.failed for reply in replies):
            self.check_passes()
        unclear = [
            number
            for number, reply in enumerate(replies)
            if reply.failed and not reply.death and not diagnostics.is_refusal(reply.errors)
        ]
        unverified = self._rerun(texts, unclear, [*flags, "--verify-each=false"])
        same = [n for n in unclear if _fail_alike(unverified[n], replies[n])]
        unlowered = self._rerun(texts, same, [flag for flag in flags if "unregistered" in flag])
        return [
            self._classify(reply, unverified.get(number), unlowered.get(number))
            for number, reply in enumerate(replies)
        ]

    def _classify(
        self, reply: _Reply, unverified: _Reply | None, unlowered: _Reply | None
    ) -> Lowered:
        said = reply.errors[0] if reply.errors else "a pass failed"
        if reply.death:
            return Lowered("", "crash", f"the tool {reply.death}")
        if not reply.failed:
            return Lowered(reply.text)
        if unlowered and unlowered.failed:
            return Lowered("", "error", f"{self.name} {REJECTED}: {said}")
        if (unverified and not unlowered) or (unlowered and _VERIFIER.match(said)):
            return Lowered(unverified.text if unverified else "", "invalid", said)
        return Lowered("", "declined", said)

    def _rerun(
        self, texts: Sequence[str], numbers: list[int], flags: list[str]
    ) -> dict[int, _Reply]:
        return dict(zip(numbers, self._many([texts[n] for n in numbers], flags), strict=True))

    def _run(self, text: str, flags: list[str], count: int) -> tuple[Finished, str]:
        # A batch gets less patience: running out only has its programs tried apart.
        seconds = self.timeout if count == 1 else _BATCH_SECONDS + _SECONDS_PER_PROGRAM * count
        seconds += len(text) >> 20
        finished = process.run([*self.argv, *flags], text.encode(errors="replace"), seconds)
        return finished, diagnostics.death(finished, seconds)

    def _one(self, text: str, flags: list[str]) -> _Reply:
        finished, death = self._run(text, flags, 1)
        errors = [message for _, message in diagnostics.errors(finished.stderr)]
        output = finished.stdout.decode(errors="replace") or "\n"
        return _Reply(output if finished.status == 0 else "", errors, death)

    def _many(self, texts: Sequence[str], flags: list[str]) -> list[_Reply]:
        replies: list[_Reply] = []
        while len(replies) < len(texts) - 1:
            rest = texts[len(replies) :]
            progress = pipelines.pass_name(_PROGRESS_FLAG) in self.option_names
            extra = ["--split-input-file", *[_PROGRESS_FLAG] * progress]
            finished, death = self._run(_MARKER.join(rest), flags + extra, len(rest))
            if not death and (attributed := _attribute(rest, finished)):
                return replies + attributed
            if death and (started := min(finished.stderr.count("Pass Manager with"), len(rest))):
                replies += self._many(rest[: started - 1], flags)
                replies.append(self._one(rest[started - 1], flags))
            else:
                half = len(rest) // 2
                return replies + self._many(rest[:half], flags) + self._many(rest[half:], flags)
        return replies + [self._one(text, flags) for text in texts[len(replies) :]]


_VERIFIER = re.compile(r"'[\w.]+' op ")


def _fail_alike(a: _Reply, b: _Reply) -> bool:
    return a.failed and not a.death and a.errors[:1] == b.errors[:1]


def _attribute(texts: Sequence[str], finished: Finished) -> list[_Reply] | None:
    """Share a split run's output and errors among its chunks, if that is unambiguous."""
    starts = list(accumulate((text.count("\n") + 1 for text in texts), initial=1))
    errors: list[list[str]] = [[] for _ in texts]
    for line, message in diagnostics.errors(finished.stderr):
        if line is not None:
            errors[min(bisect_right(starts, line), len(texts)) - 1].append(message)
    stdout = finished.stdout.decode(errors="replace")
    outputs = _MARKER_LINE.split(stdout)
    if len(outputs) == 1:  # Version 13 prints no markers.
        modules = _TOP_LEVEL_END.split(stdout)[:-1]
        if len(modules) != errors.count([]):
            return None
        outputs = [modules.pop(0) if not failed else "" for failed in errors]
    outputs = [output if output.strip() else "" for output in outputs]
    if len(outputs) != len(texts) or all(outputs) != (finished.status == 0):
        return None
    return [_Reply(*each) for each in zip(outputs, errors, strict=True)]
