"""An `mlir-opt`: its version, its passes, and lowering many programs in few processes."""

from __future__ import annotations

import os
import re
import shutil
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import accumulate

from verify.ir.syntax import NEWEST
from verify.tools import diagnostics, pipelines, process
from verify.tools.process import Finished, ToolError

REJECTED = "rejects the source"

_MARKER = "// -----\n"
_MARKER_LINE = re.compile(r"^// -----\n", re.M)
_TOP_LEVEL_END = re.compile(r"(?<=^}\n)", re.M)
_BATCH_SECONDS, _SECONDS_PER_PROGRAM = 1.5, 0.01
_UNVERIFIED = "--verify-each=false"
_PROGRESS_MARK = "Pass Manager with"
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
    parsed: bool = False  # Whether the passes are known to have started.

    @property
    def said(self) -> str:
        return self.errors[0] if self.errors else "a pass failed"

    @property
    def failed(self) -> bool:
        return bool(self.death) or not self.text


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
        if all(reply.failed and not reply.parsed for reply in replies):
            self.check_passes()
        outcomes = dict(enumerate(map(_plain_outcome, replies)))
        unclear = [number for number, outcome in outcomes.items() if outcome is None]
        doubted = [number for number in unclear if not replies[number].parsed]
        options = [flag for flag in flags if "unregistered" in flag]
        for number, bare in self._rerun(texts, doubted, options).items():
            rejected = Lowered("", "error", f"{self.name} {REJECTED}: {replies[number].said}")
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
    ) -> dict[int, _Reply]:
        return dict(zip(numbers, self._many([texts[n] for n in numbers], flags), strict=True))

    def _run(self, text: str, flags: list[str], count: int) -> tuple[Finished, str]:
        # A batch gets less patience: running out only has its programs tried apart.
        seconds = self.timeout if count == 1 else _BATCH_SECONDS + _SECONDS_PER_PROGRAM * count
        seconds += len(text) >> 20
        if pipelines.pass_name(_PROGRESS_FLAG) in self.option_names:
            flags = [*flags, _PROGRESS_FLAG]
        finished = process.run([*self.argv, *flags], text.encode(errors="replace"), seconds)
        return finished, diagnostics.death(finished, seconds)

    def _one(self, text: str, flags: list[str]) -> _Reply:
        finished, death = self._run(text, flags, 1)
        errors = [message for _, message in diagnostics.errors(finished.stderr)]
        output = finished.stdout.decode(errors="replace") or "\n"
        parsed = _PROGRESS_MARK in finished.stderr
        return _Reply(output if finished.status == 0 else "", errors, death, parsed)

    def _many(self, texts: Sequence[str], flags: list[str]) -> list[_Reply]:
        replies: list[_Reply] = []
        while len(replies) < len(texts) - 1:
            rest = texts[len(replies) :]
            finished, death = self._run(
                _MARKER.join(rest), [*flags, "--split-input-file"], len(rest)
            )
            if not death and (attributed := _attribute(rest, finished)):
                return replies + attributed
            if death and (started := min(finished.stderr.count(_PROGRESS_MARK), len(rest))):
                replies += self._many(rest[: started - 1], flags)
                replies.append(self._one(rest[started - 1], flags))
            else:
                half = len(rest) // 2
                return replies + self._many(rest[:half], flags) + self._many(rest[half:], flags)
        return replies + [self._one(text, flags) for text in texts[len(replies) :]]


def _plain_outcome(reply: _Reply) -> Lowered | None:
    if reply.death:
        return Lowered("", "crash", f"the tool {reply.death}")
    if not reply.failed:
        return Lowered(reply.text)
    if diagnostics.is_refusal(reply.errors):
        return Lowered("", "declined", reply.said)
    if reply.parsed and diagnostics.is_the_verifiers(reply.said):
        return Lowered("", "invalid", reply.said)
    return None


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
    parsed = finished.stderr.count(_PROGRESS_MARK) == len(texts)
    return [_Reply(*each, parsed=parsed) for each in zip(outputs, errors, strict=True)]
