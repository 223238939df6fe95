"""Judging a private function through its callers.

A pass that sees every call may fit the function to them, so alone it need not be what it was.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from verify.commands.inputs import Found
from verify.decide.result import Result
from verify.refinement.verdict import PASSING, Verdict


def is_in_doubt(found: Found, alone: Result) -> bool:
    is_wrong = alone.verdict in (Verdict.REFUTED, Verdict.INVALID)
    return is_wrong and found.placed.function.visibility == "private"


def through_callers(
    callee: Found, alone: Result, neighbours: Sequence[Found], decide: Callable[[Found], Result]
) -> Result:
    """`alone` stands if nothing calls it. Where a caller is wrong, the finding is that caller's."""
    callers = _outermost_callers(callee, neighbours)
    if not callers:
        return alone
    results = [decide(caller) for caller in callers]
    verdicts = {result.verdict for result in results}
    names = ", ".join(f"@{caller.name}" for caller in callers)
    verdict = Verdict.TESTED if Verdict.TESTED in verdicts else Verdict.PROVED
    assumed = {name: None for result in results for name in result.assumptions}
    return replace(
        alone,
        verdict=verdict if verdicts.issubset(PASSING) else Verdict.VACUOUS,
        reason=f"this private function is judged through its callers: {names}",
        assumptions=tuple(assumed),
        witness={},
        source="",
        target="",
    )


def _outermost_callers(callee: Found, neighbours: Sequence[Found]) -> list[Found]:
    """Those that reach it, and that are public or have no caller themselves."""
    module = callee.placed.modules[-1]
    reach = {
        each: each.placed.with_callees()[1:]
        for each in neighbours
        if each.placed.modules[-1] is module
    }
    called = {function for functions in reach.values() for function in functions}
    return [
        each
        for each, functions in reach.items()
        if callee.placed.function in functions
        and (each.placed.function.visibility != "private" or each.placed.function not in called)
    ]
