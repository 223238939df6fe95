"""Choosers: the ways to answer the questions that an op's description asks."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Unfit(Exception):
    """The choices so far lead to no well-typed op."""


class Choice(NamedTuple):
    label: str
    value: Any
    options: Sequence[Any]


class Chooser:
    def __init__(self) -> None:
        self.made: list[Choice] = []

    def pick(self, label: str, options: Sequence[T], *, rare: int = 0, swept: bool = True) -> T:
        """One of the options, which come simplest first. Repeating one makes it likelier.

        With `rare`, only one draw in so many leaves the first option. A sweep takes just the
        first option of a choice that is not `swept`.
        """
        if not options:
            raise Unfit
        value = self.choose(label, options, rare, swept)
        self.made.append(Choice(label, value, options))
        return value

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        raise NotImplementedError


def scaled(options: Sequence[T], byte: int) -> T:
    """A lower byte never gives a later option, which is what Hypothesis's shrinker counts on."""
    return options[byte * len(options) >> 8]


class FromBytes(Chooser):
    """Spends a byte on each choice, and scrambles the bytes to use them again when they run out."""

    def __init__(self, record: bytes, start: int = 0) -> None:
        super().__init__()
        self._record, self._spent = record, start

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        lap, position = divmod(self._spent, len(self._record))
        self._spent += 1
        byte = self._record[position] * (1 + 74 * lap) & 255
        if not rare or len(options) == 1:
            return scaled(options, byte)
        above = byte * rare - 256 * (rare - 1)
        return options[0] if above < 0 else scaled(options[1:], above)


class Replay(Chooser):
    """Repeats earlier answers by label and value, so they outlive a change to other choices."""

    def __init__(self, answers: Iterable[tuple[str, Any]]) -> None:
        super().__init__()
        self._answers: dict[str, list[Any]] = {}
        for label, value in answers:
            self._answers.setdefault(label, []).append(value)

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        if not self._answers.get(label):
            return options[0]
        wanted = self._answers[label].pop(0)
        if wanted in options:
            return wanted
        if isinstance(wanted, int):
            numbers: list[Any] = [option for option in options if isinstance(option, int)]
            return min(numbers, key=lambda number: abs(number - wanted), default=options[0])
        return options[0]


class Odometer(Chooser):
    """Gives every combination of answers in turn, when `advance` is called between runs."""

    def __init__(self) -> None:
        super().__init__()
        self._left: list[list[Any]] = []

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        depth = len(self.made)
        if depth == len(self._left):
            self._left.append(list(dict.fromkeys(options))[::-1] if swept else [options[0]])
        return self._left[depth][-1]

    def advance(self) -> bool:
        self.made = []
        while self._left and len(self._left[-1]) == 1:
            self._left.pop()
        if self._left:
            self._left[-1].pop()
        return bool(self._left)
