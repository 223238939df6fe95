"""Whose fault an exception is: the user's, or ours."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_MAX_FRAMES = 20


class UsageError(ValueError):
    """A wrong flag or argument. Any other `ValueError` is a fault of ours."""


class DialectError(UsageError):
    """A mistake in a module that defines a user's ops."""


class NotText(TypeError):
    """A user's rewriter returned something other than MLIR text."""


@contextmanager
def as_usage() -> Iterator[None]:
    """Around a call into `strategies`, which refuses its arguments with a plain `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from None


def users_place(error: BaseException) -> str:
    """The `file:line` of the last code that ran and was neither ours nor Python's, if any."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}"
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{x.filename}:{x.lineno}" for x in frames if _is_users(Path(x.filename))]
    return places[-1] if places else ""


def _is_users(file: Path) -> bool:
    is_standard = file.is_relative_to(Path(traceback.__file__).parent)
    if file.name.startswith("<frozen") or (is_standard and "site-packages" not in file.parts):
        return False
    return not file.is_relative_to(Path(__file__).parent)


def internal_fault(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "/".join(Path(frame.filename).parts[-2:])
    return (
        "internal error, a fault of lanewise and not of the input: "
        f"{type(error).__name__} at {place}:{frame.lineno}"
    )


def raised(error: Exception) -> str:
    """One line, and then the traceback from below the frame that caught it."""
    frames = error.__traceback__
    place = traceback.extract_tb(frames)[-1].name
    lines = traceback.format_exception(None, error, frames and frames.tb_next, -_MAX_FRAMES)
    summary = f"the rewriter raised {type(error).__name__} in {place}: {error}"
    return f"{summary}\n{''.join(lines).rstrip()}"


def closest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """What a slip of the keyboard may have meant."""
    from difflib import get_close_matches  # Late, for a quick start.

    return next(iter(get_close_matches(name, known, 1, likeness)), None)
