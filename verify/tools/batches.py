"""Work for an outside program, many pieces to a process. One bad piece costs only itself."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from verify.tools.mlir_opt.replies import MARKER
from verify.tools.process import Finished

_BATCH = 128

Piece = TypeVar("Piece")
Answer = TypeVar("Answer")


def in_batches(
    attempt: Callable[[Sequence[Piece]], Sequence[Answer | str] | str],
    pieces: Sequence[Piece],
) -> list[Answer | str]:
    """`attempt` answers for each piece, or says why it cannot; then it is given each half."""
    if not pieces:
        return []
    answers = attempt(pieces) if len(pieces) <= _BATCH else ""
    if not isinstance(answers, str):
        return list(answers)
    if len(pieces) == 1:
        return [answers]
    half = len(pieces) // 2
    return in_batches(attempt, pieces[:half]) + in_batches(attempt, pieces[half:])


def then(
    step: Callable[[list[Piece]], Sequence[Answer | str]], pieces: Sequence[Piece | str]
) -> list[Answer | str]:
    """The next step, for the pieces that have not yet become a reason for failing."""
    answers = iter(step([piece for piece in pieces if not isinstance(piece, str)]))
    return [piece if isinstance(piece, str) else next(answers) for piece in pieces]


def joined(texts: Sequence[str]) -> bytes:
    """The input for `--split-input-file`. A text may itself hold the mark, in a comment."""
    return MARKER.join(text.replace(MARKER[:-1], "//") for text in texts).encode(errors="replace")


def failure(done: Finished) -> str:
    """What went wrong, without its place in a file that nobody has seen."""
    if done.cap:
        return f"it went past the cap of {done.cap}"
    if done.status is None or done.status < 0:
        return "it hung" if done.status is None else f"it died of signal {-done.status}"
    found = re.search(r"error: (.*)", done.stderr)
    return found[1] if found else done.stderr.strip().rpartition("\n")[2]
