"""Keeping Python's cycle collector out of work that makes many small objects and few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLD = 1_000_000
"""Counting references frees ops and terms, and the collector would walk them over and over."""


@contextmanager
def seldom() -> Iterator[None]:
    """The process may be a user's own, so it gets its thresholds back."""
    earlier = gc.get_threshold()
    gc.set_threshold(earlier[0] and THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*earlier)
