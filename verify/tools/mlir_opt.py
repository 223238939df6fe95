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
_SPLIT = "--split-input-file"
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
    lines: list[int] = field(default_factory=list)  # Of the errors, within the program.
    parsed: bool = False  # Whether the passes are known to have started.

    @property
    def said(self) -> str:
        """A pattern may complain and go on, so it is the last error that ends the run."""
        return self.errors[-1] if self.errors else "a pass failed"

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

    def try_all(self, texts: Sequence[str]) -> list[tuple[str, list[int]]]:
        """In one run, without asking why it fails: each output, or the lines of its errors."""
        flags = [*pipelines.split(self.pipeline), _SPLIT]
        finished, death = self._run(_MARKER.join(texts), flags, len(texts) + 100)
        replies = (not death and _attribute(texts, finished)) or [_Reply()] * len(texts)
        return [(reply.text, reply.lines) for reply in replies]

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
        errors = [message for *_, message in diagnostics.errors(finished.stderr)]
        output = finished.stdout.decode(errors="replace") or "\n"
        parsed = _PROGRESS_MARK in finished.stderr
        return _Reply(output if finished.status == 0 else "", errors, death, parsed=parsed)

    def _many(self, texts: Sequence[str], flags: list[str]) -> list[_Reply]:
        replies: dict[int, _Reply] = {}
        pending = list(range(len(texts)))
        while len(pending) > 1:
            rest = [texts[number] for number in pending]
            finished, death = self._run(_MARKER.join(rest), [*flags, _SPLIT], len(rest))
            started = min(finished.stderr.count(_PROGRESS_MARK), len(rest))
            if death and started:
                suspect = pending[started - 1]
                replies[suspect] = self._one(texts[suspect], flags)
                found = _before_death(rest[:started], finished)
            elif death or not (found := _attribute(rest, finished)):
                half = len(rest) // 2
                found = self._many(rest[:half], flags) + self._many(rest[half:], flags)
            replies.update(zip(pending, found, strict=False))
            pending = [number for number in pending if number not in replies]
        replies.update((number, self._one(texts[number], flags)) for number in pending)
        return [replies[number] for number in range(len(texts))]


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


def _replies(texts: Sequence[str], outputs: Sequence[str], stderr: str) -> list[_Reply]:
    """Share a split run's errors among its chunks. There may be fewer outputs than texts."""
    starts = list(accumulate((text.count("\n") + 1 for text in texts), initial=1))
    parsed = stderr.count(_PROGRESS_MARK) == len(texts)
    padded = [*outputs, *[""] * (len(texts) - len(outputs))]
    replies = [_Reply(output if output.strip() else "", parsed=parsed) for output in padded]
    for start, line, message in diagnostics.errors(stderr):
        if line is not None:
            number = min(bisect_right(starts, start or line), len(texts)) - 1
            replies[number].errors.append(message)
            replies[number].lines.append(line - starts[number] + 1)
    return replies


def _before_death(texts: Sequence[str], finished: Finished) -> list[_Reply]:
    """The chunks whose output was complete. The last text is the one that the tool died on."""
    outputs = _MARKER_LINE.split(finished.stdout.decode(errors="replace"))[:-1][: len(texts) - 1]
    replies = _replies(texts, outputs, finished.stderr)[: len(outputs)]
    return [replace(reply, parsed=False) for reply in replies]


def _attribute(texts: Sequence[str], finished: Finished) -> list[_Reply]:
    """A reply for each chunk of a split run, or none if that is ambiguous."""
    stdout = finished.stdout.decode(errors="replace")
    outputs = _MARKER_LINE.split(stdout)
    if len(outputs) == 1 < len(texts):  # Version 13 prints no markers.
        failed = [bool(reply.errors) for reply in _replies(texts, [], finished.stderr)]
        modules = _TOP_LEVEL_END.split(stdout)[:-1]
        if len(modules) != failed.count(False):
            return []
        outputs = ["" if each else modules.pop(0) for each in failed]
    if len(outputs) != len(texts) or all(map(str.strip, outputs)) != (finished.status == 0):
        return []
    return _replies(texts, outputs, finished.stderr)
