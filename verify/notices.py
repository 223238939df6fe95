"""What a run tells its user besides verdicts. Any layer may speak, and each text is heard once.

A *warning* says that the run may not have checked what the user meant. A *notice* only informs.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import field
from typing import NamedTuple, TypeVar

from verify.records import dataclass

T = TypeVar("T")


class Notice(NamedTuple):
    text: str
    is_warning: bool


@dataclass
class Notices:
    """Those of one run, in order. `show` is given each as it comes."""

    show: Callable[[Notice], None] = lambda notice: None
    heard: list[Notice] = field(default_factory=list)

    def as_json(self) -> dict[str, list[str]]:
        return {
            "warnings": [each.text for each in self.heard if each.is_warning],
            "notices": [each.text for each in self.heard if not each.is_warning],
        }


_current: ContextVar[Notices | None] = ContextVar("notices", default=None)


def warn(text: str) -> None:
    say(Notice(text, is_warning=True))


def note(text: str) -> None:
    say(Notice(text, is_warning=False))


def say(notice: Notice) -> None:
    """Outside a run, a warning is one of Python's."""
    notices = _current.get()
    if notices is None:
        if notice.is_warning:
            warnings.warn(notice.text, stacklevel=3)
    elif notice not in notices.heard:
        notices.heard.append(notice)
        notices.show(notice)


@contextmanager
def collected(notices: Notices | None = None) -> Iterator[Notices]:
    """Without `notices`, those of the run under way, or else new ones."""
    notices = notices or _current.get() or Notices()
    token = _current.set(notices)
    try:
        yield notices
    finally:
        _current.reset(token)


def overheard(job: Callable[[], T]) -> tuple[T, list[Notice]]:
    """A job's value and what it said, to be sent back from another process."""
    with collected(Notices()) as notices:
        return job(), notices.heard
