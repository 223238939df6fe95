"""Keeping a fault of ours from costing more than the function that met it."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from verify.decide.result import Result
from verify.faults import DialectError, NotText, UsageError, internal_fault
from verify.notices import warn
from verify.refinement.verdict import Verdict
from verify.tools.process import ToolError

P = ParamSpec("P")
T = TypeVar("T")

_NOT_OURS = (ToolError, UsageError, NotText, OSError, Warning)


def guarded(work: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T | Result:
    """What `work` gives, or an `error` if it breaks."""
    try:
        return work(*arguments, **named)
    except _NOT_OURS:
        raise
    except Exception as error:
        return ours(error)


def ours(error: Exception) -> Result:
    """A campaign keeps no reasons, so the fault is a warning too."""
    if isinstance(error, DialectError):
        raise error
    warn(fault := internal_fault(error))
    return Result(Verdict.ERROR, f"{fault}: {error!s:.300}", obstacle="internal")
