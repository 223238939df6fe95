"""Telling a tool that is out of order from one that has a bug."""

import time
from collections import Counter
from collections.abc import Sequence

from verify.notices import warn
from verify.rewriters.protocol import Rewriter

_POLL_SECONDS = 0.25
_KEEPS_REJECTING, _LEAST_REJECTED = 0.9, 5  # A share of an op's programs, and a number.


class Outage(Exception):
    """The tool fails even on a trivial program, so its other failures say nothing."""


def require_working(rewriter: Rewriter) -> None:
    if trouble := rewriter.trouble():
        raise Outage(f"{rewriter.name} fails even on a trivial program: {trouble}")


def await_working(rewriter: Rewriter, until: float) -> None:
    """Raises `Outage` if it is not back by that time of day."""
    while True:
        try:
            return require_working(rewriter)
        except Outage:
            if time.time() > until:
                raise
        time.sleep(_POLL_SECONDS)


class Rejections:
    """The programs of this run that the tool would not read. No count holds them."""

    def __init__(self) -> None:
        self.tried, self.rejected = Counter[str](), Counter[str]()
        self.accepted = self.in_a_row = 0
        self.said: dict[str, str] = {}  # By op.
        self.last = ""  # What it said of the last program, if it rejected that.

    def add(self, ops: Sequence[str], rejection: str) -> None:
        self.tried.update(set(ops))
        self.last = rejection
        self.in_a_row = self.in_a_row + 1 if rejection else 0
        if rejection:
            self.rejected.update(set(ops))
            self.said |= dict.fromkeys(ops, rejection)
        else:
            self.accepted += 1

    def warn_of_ops(self) -> list[str]:
        """Names the ops whose programs it keeps rejecting."""
        ops = [
            op
            for op, count in sorted(self.rejected.items())
            if count >= max(_LEAST_REJECTED, _KEEPS_REJECTING * self.tried[op])
        ]
        for op in ops if self.accepted else ():
            share = f"{self.rejected[op]} of {self.tried[op]} programs"
            warn(f"{op} was hardly checked: {share} with it were rejected; {self.said[op]}")
        return ops
