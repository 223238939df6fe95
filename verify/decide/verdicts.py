"""The verdict on two given functions."""

from strategies.environments import target_env
from verify.decide.changed import changed
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.errors import LimitError
from verify.ir.program import Placed
from verify.ir.text.syntax import DEFAULT_VERSION
from verify.notices import warn
from verify.refinement.refines import Outcome, refines
from verify.refinement.verdict import Verdict
from verify.tools.toolchain import beside


def verdict_of(outcome: Outcome) -> Result:
    return Result(**vars(outcome))


def decide_pair(source: Placed, target: Placed, settings: Settings) -> Result:
    for side, verdict in ((source, Verdict.ERROR), (target, Verdict.INVALID)):
        for function in side.with_callees():
            if error := function.error:
                verdict = Verdict.ERROR if isinstance(error, LimitError) else verdict
                return Result(verdict, str(error), changed=verdict == Verdict.INVALID)
    result = verdict_of(refines(source, target, settings.table, settings.options))
    result = result.but(changed=changed(source, target))
    return (
        validated(result, source, target, settings, DEFAULT_VERSION)
        if settings.spirv_val
        else result
    )


def validated(
    result: Result, source: Placed, target: Placed, settings: Settings, version: int
) -> Result:
    """`invalid` if spirv-val rejects the target, and no worse finding stands."""
    from verify.tools.spirv_val.validation import Skipped, examine

    if result.is_finding:
        return result
    env = target.target_env or source.target_env or target_env(settings.environment)
    with beside(settings.tool):
        [answer] = examine([(target, env)], settings.table, version)
        if isinstance(answer, str):
            [earlier] = examine([(source, env)], settings.table, version)
            if not isinstance(earlier, str):
                return result.but(verdict=Verdict.INVALID, reason=answer)
            answer = Skipped("the source is invalid too")
    if answer is None:
        return result
    warn(f"spirv-val was skipped where {answer.why}")
    return result.but(unvalidated=answer.why)


def confirmed(refuted: Result, source: Placed, target: Placed, settings: Settings) -> Result:
    """With what running its witness showed."""
    from verify.execution.confirm import confirm

    with beside(settings.tool):
        confirmation = confirm(source, target, refuted.witness, settings.table)
    return refuted.but(confirmation=confirmation)
