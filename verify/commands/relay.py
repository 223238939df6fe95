"""Workers whose warnings reach the run that started them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from verify import notices
from verify.campaign.workers import Submit, workers


@contextmanager
def heard_workers(
    jobs: int, cluster: str | None = None, *, quick: bool = False
) -> Iterator[Submit]:
    with workers(jobs, cluster, quick=quick) as submit:
        yield lambda job: partial(_repeated, submit(partial(notices.overheard, job)))


def _repeated(wait: Callable[[], Any]) -> Any:
    value, heard = wait()
    for notice in heard:
        notices.say(notice)
    return value
