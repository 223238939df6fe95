"""What a run of mlir-opt on many chunks says about each of them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from verify.tools.mlir_opt import diagnostics
from verify.tools.process import Finished

MARKER = "// -----\n"
_MARKER_LINE = re.compile(r"^// -----\n", re.M)
_TOP_LEVEL_END = re.compile(r"(?<=^}\n)", re.M)
PROGRESS_MARK = "Pass Manager with"
PROGRESS_FLAG = "--dump-pass-pipeline"  # Prints at each chunk, so it shows which one crashed.


@dataclass(frozen=True)
class Reply:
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
    return replies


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
    return _replies(texts, outputs, finished.stderr)
