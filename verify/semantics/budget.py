"""A bound on the work that the checker does itself, outside the solvers."""

import sys
from math import inf
from time import thread_time

from verify.records import dataclass

_STEPS_PER_LOOK = 256
_DEEP_FRAMES = 6000


def allow_deep_recursion() -> None:
    """Call it only when it is needed: Hypothesis warns if a test changes the limit."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEP_FRAMES))


class Exhausted(Exception):
    """The budget is spent."""


@dataclass
class Budget:
    """Counts processor time, so that a busy machine does not change a verdict."""

    ends: float = inf
    _steps: int = 0
    _from_next_look: float = inf

    @staticmethod
    def of(seconds: float) -> "Budget":
        return Budget(thread_time() + seconds)

    def limit(self, seconds: float) -> None:
        """They count from the next look at the clock, which small functions never pay for."""
        self._from_next_look = min(self._from_next_look, seconds)

    @property
    def is_spent(self) -> bool:
        now = thread_time()
        self.ends, self._from_next_look = min(self.ends, now + self._from_next_look), inf
        return now >= self.ends

    def spend(self, steps: int = 1) -> None:
        """A step is about one op on one lane. Raises `Exhausted`."""
        self._steps += steps
        if self._steps >= _STEPS_PER_LOOK:
            self._steps = 0
            if self.is_spent:
                raise Exhausted
