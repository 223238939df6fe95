"""Whose fault an exception is: the user's, or ours."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UsageError(ValueError):
    """A wrong flag or argument. Any other `ValueError` is a fault of ours."""


class NotText(TypeError):
    """A user's rewriter returned something other than MLIR text."""


@contextmanager
def as_usage() -> Iterator[None]:
    """Around a call into `strategies`, which refuses its arguments with a plain `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from None


def internal_fault(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "/".join(Path(frame.filename).parts[-2:])
    return (
        "internal error, a fault of lanewise and not of the input: "
        f"{type(error).__name__} at {place}:{frame.lineno}"
    )
