"""Sending works to workers in batches, since a trip costs as much as deciding a small pair."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from verify.campaign.workers import Submit, WorkerDied
from verify.commands.relay import heard_workers

K = TypeVar("K")
T = TypeVar("T")

_AHEAD = 16  # Batches for each worker: enough to outlast a slow one, and no more.
_SECONDS = 0.1  # For a batch: long beside its trip, and short for those who wait for the last.
_MOST = 64  # Slow works may stand together after many quick ones.


def in_parallel(
    works: Iterable[tuple[K, Callable[[], Iterable[T]]]], jobs: int
) -> Iterator[tuple[K, list[T] | None]]:
    """Each key, in order, with all that its work gave, or None if that killed its worker twice."""
    rest = iter(works)
    pending: deque[tuple[tuple[K, ...], tuple[Any, ...], Callable[[], Any]]] = deque()
    finished, spent = 0, 0.0
    with heard_workers(jobs, quick=True) as submit:
        while True:
            size = _size(finished, spent)
            while len(pending) < _AHEAD * jobs and (batch := list(islice(rest, size))):
                keys, some = zip(*batch, strict=True)
                pending.append((keys, some, submit(partial(_timed, some))))
            if not pending:
                return
            keys, some, wait = pending.popleft()
            try:
                values, seconds = wait()
                finished, spent = finished + len(some), spent + seconds
            except WorkerDied:
                values = _one_by_one(some, submit)
            yield from zip(keys, values, strict=True)


def _size(finished: int, seconds: float) -> int:
    """By the pace so far. A few works say little of the rest, so it grows by steps."""
    fitting = int(_SECONDS * finished / seconds) if seconds else finished
    return max(min(fitting, finished, _MOST), 1)


def _timed(works: Sequence[Callable[[], Iterable[T]]]) -> tuple[list[list[T]], float]:
    started = time.perf_counter()
    return [list(work()) for work in works], time.perf_counter() - started


def _one_by_one(works: Sequence[Any], submit: Submit) -> Iterator[Any]:
    """So that a work which kills its worker costs no other its results."""
    for wait in [submit(partial(_timed, [work])) for work in works]:
        try:
            [value], _ = wait()
        except WorkerDied:
            value = None
        yield value
