"""Choosers: the ways to answer the questions that an op's description asks."""

from collections.abc import Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Unfit(Exception):
    """The choices so far lead to no well-typed op."""


class Chooser:
    def __init__(self) -> None:
        self.place = ""
        """Where, within the op that is being built, a further op is being built."""

    def pick(self, label: str, options: Sequence[T], *, rare: int = 0, swept: bool = True) -> T:
        """One of the options, which come simplest first. Repeating one makes it likelier.

        With `rare`, only one draw in so many leaves the first option. A sweep takes just the
        first option of a choice that is not `swept`.
        """
        if not options:
            raise Unfit
        return self.choose(label, options, rare, swept)

    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
        raise NotImplementedError


class Simplest(Chooser):
    def choose(self, label: str, options: Sequence[T], rare: int, swept: bool) -> T:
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
        self._depth = 0
        while self._left and len(self._left[-1]) == 1:
            self._left.pop()
        if self._left:
            self._left[-1].pop()
        return bool(self._left)
