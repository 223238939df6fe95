"""The chooser that asks Hypothesis."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, TypeVar

from hypothesis import strategies as st

from strategies.choices import Chooser

T = TypeVar("T")

_BYTE = 256
_BOLD = 3
_WORD, _SPARE = 1 << 512, 1 << 32
_MANNERS = (*[(False, False)] * 4, *[(True, False)] * 4, (False, True), (True, True))


@cache
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


class Drawing(Chooser):
    """Each choice is one small integer, and a lower one never gives a later option.

    `fuzz_one_input` ignores Hypothesis's own weights, so a weight is a share of the range.
    """

    def __init__(self, draw: st.DrawFn, *, shrinks: bool = True) -> None:
        """If Hypothesis never `shrinks` these draws, it need not know which belong together.

        One long integer then holds many choices, as its digits, since each draw is slow.
        """
        super().__init__()
        self._draw, self._shrinks = draw, shrinks
        self._task: Callable[[], Any] = bool
        self._span = st.builds(lambda: self._task()) if shrinks else None
        self._last: dict[str, Any] = {}
        self._echoes = self._bold = False
        self._digits = 0

    def restart(self) -> None:
        """Begin a program, and draw its manner.

        One that echoes often answers a question as it did before, since folders look for the
        same position, constant or flag on two ops. In a bold one, no choice is very rare.
        """
        self._echoes, self._bold = self.among(_MANNERS)
        self._last.clear()

    def below(self, count: int) -> int:
        if count <= 1:
            return 0
        if self._shrinks:
            return self._draw(_below(count))
        if self._digits < _SPARE:
            self._digits = self._draw(_below(_WORD))
        self._digits, digit = divmod(self._digits, count)
        return digit

    def among(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def one_in(self, count: int) -> bool:
        return self.below(count) == count - 1

    def weighted(self, options: Sequence[T], weights: Sequence[float]) -> T:
        """Hypothesis draws evenly only from small ranges, so a second byte settles a tie."""
        if len(options) == 1:
            return options[0]
        ends = list(accumulate(weights))
        step = ends[-1] / _BYTE
        point = self.below(_BYTE) * step
        if ends[bisect_right(ends, point)] < point + step:
            point += self.below(_BYTE) * step / _BYTE
        return options[bisect_right(ends, point)]

    def together(self, task: Callable[[], T]) -> T:
        """Run it as one draw, which Hypothesis's shrinker can then delete or move whole."""
        if self._span is None:
            return task()
        self._task = task
        return self._draw(self._span)

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        others = len(options) - 1
        if not others:
            return options[0]
        if self._bold:
            rare = min(rare, _BOLD)
        firsts = max((rare - 1) * others, 1)
        count = firsts + others
        echoes = self._echoes and label in self._last and self._last[label] in options
        drawn = self.below(2 * count if echoes else count)
        if drawn < count:
            self._last[label] = options[max(drawn - firsts + 1, 0)]
        return self._last[label]
