"""Splitting a check among workers, so that its results come in the same order with any number."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, TypeVar

from verify.decide.result import Result
from verify.records import frozen
from verify.refinement.verdict import Verdict

T = TypeVar("T")

Ranked = tuple[tuple[int, ...], Result]
"""A result after its place among those of its file. Several shares may give the same one."""

Work = Callable[[], Iterable[Ranked]]

_DIED = "a worker died twice, so some functions have no result; try --jobs 1"
_LOST: list[Ranked] = [((), Result(Verdict.ERROR, _DIED, obstacle="internal"))]

_last_read: dict[Hashable, Any] = {}


@frozen
class Share:
    """Which of a file's functions to decide: one of `parts` runs of those with this name."""

    function: str | None = None
    part: int = 0
    parts: int = 1

    @staticmethod
    @lru_cache(maxsize=64)
    def each_of(function: str | None, parts: int) -> "Sequence[Share]":
        """The same objects for every file, so that a batch sends each once."""
        return tuple(Share(function, part, parts) for part in range(parts))

    def of(self, names: Sequence[str]) -> list[int]:
        wanted = [number for number, name in enumerate(names) if self.function in (None, name)]
        start, end = (len(wanted) * n // self.parts for n in (self.part, self.part + 1))
        return wanted[start:end]

    def reading(self, key: Hashable, read: Callable[[], T]) -> T:
        """A worker reads a file once, however many of its shares it gets."""
        if self.parts == 1:
            return read()
        if key not in _last_read:
            _last_read.clear()
            _last_read[key] = read()
        found: T = _last_read[key]
        return found


def in_order(groups: Iterable[Sequence[Work]], jobs: int) -> Iterator[Result]:
    """The results of each group of works, which are the shares of one input."""
    if jobs == 1:
        yield from (result for works in groups for work in works for _, result in work())
        return
    from verify.commands.batches import in_parallel  # Late, for a quick start.

    numbered = ((number, work) for number, works in enumerate(groups) for work in works)
    for _, done in groupby(in_parallel(numbered, jobs), lambda each: each[0]):
        shares = (_LOST if results is None else results for _, results in done)
        merged = dict(ranked for share in shares for ranked in share)
        yield from (merged[rank] for rank in sorted(merged))
