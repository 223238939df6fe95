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
        self.place = ""
        """Where, within the op that is being built, a further op is being built."""

    def pick(self, label: str, options: Sequence[T], *, rare: int = 0, swept: bool = True) -> T:
        """One of the options, which come simplest first. Repeating one makes it likelier.

        With `rare`, only one draw in so many leaves the first option. A sweep takes just the
        first option of a choice that is not `swept`.
        """
        if not options:
            raise Unfit
        value = self.choose(label, options, rare, swept)
        self.made.append(Choice(self.place + label, value, options))
        return value

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        raise NotImplementedError


class Replay(Chooser):
    """Repeats earlier answers by label and value, so they outlive a change to other choices."""

    def __init__(self, answers: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self._answers: dict[str, list[Any]] = {}
        for label, value in answers:
            self._answers.setdefault(label, []).append(value)

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        answers = self._answers.get(self.place + label)
        if not answers:
            return options[0]
        wanted = answers.pop(0)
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
        self._depth = 0

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        if self.place or not swept:
            return options[0]
        if self._depth == len(self._left):
            self._left.append(list(dict.fromkeys(options))[::-1])
        self._depth += 1
        return self._left[self._depth - 1][-1]

    def advance(self) -> bool:
        self.made, self._depth = [], 0
        while self._left and len(self._left[-1]) == 1:
            self._left.pop()
        if self._left:
            self._left[-1].pop()
        return bool(self._left)
