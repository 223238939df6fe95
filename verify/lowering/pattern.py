"""A pattern: a small function that lowers one op."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from verify.ir.program import Operation, Value
from verify.lowering.builder import Builder
from verify.records import frozen

Rewrite = Callable[..., Value | Sequence[Value]]


@frozen
class Pattern:
    """`rewrite(op, *operands, emit=builder)` gives the lowered result, or a sequence of them."""

    ops: tuple[str, ...]
    rewrite: Rewrite

    def __call__(self, op: Operation, *operands: Value, emit: Builder) -> Any:
        """So that one pattern can build on another."""
        return self.rewrite(op, *operands, emit=emit)


def pattern(*op_names: str) -> Callable[[Rewrite], Pattern]:
    """Make a function the pattern for the named ops.

    It takes the source op, then each operand as it is already lowered, then a `Builder` named
    `emit`. It may raise `Declined`.
    """
    return lambda rewrite: Pattern(op_names, rewrite)


def by_op(patterns: Iterable[Pattern]) -> dict[str, Pattern]:
    """Where two patterns name one op, the later one wins."""
    return {name: each for each in patterns for name in each.ops}
