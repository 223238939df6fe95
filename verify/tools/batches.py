"""Work for an outside program, many pieces to a process. One bad piece costs only itself."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from verify.ir.program import Function, Placed
from verify.tools.process import Finished

SPLIT = "// -----\n"
_BATCH = 128

Piece = TypeVar("Piece")
Answer = TypeVar("Answer")

Rows = list[list[int]]
"""For each call, the bits of every lane of every argument or result, in row-major order."""


@dataclass(frozen=True)
class Job:
    """A function to execute. Running it gives `Rows`, or the reason why it did not run."""

    placed: Placed
    inputs: Rows
    index_width: int = 64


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
    return SPLIT.join(text.replace(SPLIT[:-1], "//") for text in texts).encode(errors="replace")


def failure(done: Finished) -> str:
    """What went wrong, without its place in a file that nobody has seen."""
    if done.status is None or done.status < 0:
        return "it hung" if done.status is None else f"it died of signal {-done.status}"
    found = re.search(r"error: (.*)", done.stderr)
    return found[1] if found else done.stderr.strip().rpartition("\n")[2]


def with_callees(placed: Placed) -> list[Function]:
    """The function first, then those that it reaches."""
    functions = [placed.function]
    for function in functions:
        for op in function.body:
            callee = placed.sibling(op["callee"]) if "callee" in op.attributes else None
            if callee and callee.function.name not in (each.name for each in functions):
                functions.append(callee.function)
    return functions


def renumbered(placed: Placed) -> list[Function]:
    """`with_callees`, named f0, f1 and so on, so that no name is one of a harness or a library."""
    functions = with_callees(placed)
    names = {function.name: f"f{number}" for number, function in enumerate(functions)}
    return [
        replace(
            function,
            name=names[function.name],
            visibility="",
            attributes={},
            body=tuple(
                replace(op, attributes={**op.attributes, "callee": names[op["callee"]]})
                if "callee" in op.attributes
                else op
                for op in function.body
            ),
        )
        for function in functions
    ]
