"""What a run of mlir-opt on many chunks says about each of them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import field, replace
from itertools import accumulate

from verify.records import frozen
from verify.tools.mlir_opt import diagnostics
from verify.tools.process import Finished

MARKER = "// -----\n"
_MARKER_LINE = re.compile(r"^// -----\n", re.M)
_TOP_LEVEL_END = re.compile(r"(?<=^}\n)", re.M)
_MODULE = re.compile(
    r'(?:(?:builtin\.)?(?<!\w\.)module(?: .*)?|"(?:builtin\.)?module"\(\).*[ (])\{\s*$'
)
_CLOSES = re.compile(r"\}(?: loc\(.*\)|\).*-> \(\).*)?\s*$")
_ALIAS = re.compile(r"[#!][\w.$-]+ = ")
_TRAILER = re.compile(r"(?:\s*\n|[#!][\w.$-]+ = .*|\{-#(?s:.*?)(?:#-\}|\Z))*")
PROGRESS_MARK = "Pass Manager with"
PROGRESS_FLAG = "--dump-pass-pipeline"  # Prints at each chunk, so it shows which one crashed.


@frozen
class Reply:
    """What one run said about one program."""

    text: str = ""
    errors: list[str] = field(default_factory=list)
    death: str = ""
    lines: list[int] = field(default_factory=list)  # Of the errors, within the program.
    parsed: bool = False  # Whether the passes are known to have started.
    obstacle: str = ""  # "hung" if we had to end the tool, and "late" if it was not asked.

    @property
    def said(self) -> str:
        """A pattern may complain and go on, so it is the last error that ends the run."""
        return self.errors[-1] if self.errors else "a pass failed"

    @property
    def failed(self) -> bool:
        return bool(self.death) or not self.text


LATE = Reply(obstacle="late")


def ir_in(stdout: str) -> str | None:
    """The last module with its aliases, as passes may print too. None if it is cut off."""
    lines = stdout.split("\n")
    heads = (n for n in reversed(range(len(lines))) if lines[n][:1] != " ")
    first, head = next(((n, m) for n in heads if (m := _MODULE.search(lines[n]))), (0, None))
    if head is None:
        return stdout
    last = next((n for n in range(len(lines) - 1, first, -1) if _CLOSES.match(lines[n])), None)
    if last is None:
        return None
    lines[first] = head[0]
    while first and head.start() == 0 and _ALIAS.match(lines[first - 1]):
        first -= 1
    rest = _TRAILER.match("\n".join(lines[last + 1 :]))
    return "\n".join(lines[first : last + 1]) + "\n" + (rest[0] if rest else "")


def _replies(texts: Sequence[str], outputs: Sequence[str], stderr: str) -> list[Reply]:
    """Share a split run's errors among its chunks. There may be fewer outputs than texts."""
    starts = list(accumulate((text.count("\n") + 1 for text in texts), initial=1))
    parsed = stderr.count(PROGRESS_MARK) == len(texts)
    padded = [*outputs, *[""] * (len(texts) - len(outputs))]
    replies = [Reply(output if output.strip() else "", parsed=parsed) for output in padded]
    for start, line, message in diagnostics.errors(stderr):
        if line is not None:
            number = min(bisect_right(starts, start or line), len(texts)) - 1
            replies[number].errors.append(message)
            replies[number].lines.append(line - starts[number] + 1)
    # Only the status of a run on its own tells whether such an error was fatal.
    return [Reply() if reply.text and reply.errors else reply for reply in replies]


def before_death(texts: Sequence[str], finished: Finished) -> list[Reply]:
    """The chunks whose output was complete. The tool did not get past the last text."""
    outputs = _MARKER_LINE.split(finished.stdout.decode(errors="replace"))[:-1][: len(texts) - 1]
    replies = _replies(texts, outputs, finished.stderr)[: len(outputs)]
    return [replace(reply, parsed=False) for reply in replies]


def attribute(texts: Sequence[str], finished: Finished) -> list[Reply]:
    """A reply for each chunk of a split run, or none if that is ambiguous."""
    stdout = finished.stdout.decode(errors="replace")
    outputs = _MARKER_LINE.split(stdout)
    if len(outputs) == len(texts) + 1 and not outputs[-1].strip():  # 14 ends with a marker.
        outputs.pop()
    elif len(outputs) == 1 < len(texts):  # Version 13 prints no markers.
        failed = [bool(reply.errors) for reply in _replies(texts, [], finished.stderr)]
        modules = _TOP_LEVEL_END.split(stdout)[:-1]
        if len(modules) != failed.count(False):
            return []
        outputs = ["" if each else modules.pop(0) for each in failed]
    if len(outputs) != len(texts) or all(map(str.strip, outputs)) != (finished.status == 0):
        return []
    if finished.status != 0 and any(ir_in(each) != each for each in outputs):
        return []  # What a pass printed before it failed would look like a result.
    return _replies(texts, outputs, finished.stderr)
