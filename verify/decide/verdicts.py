"""The verdict on two given functions."""

from dataclasses import replace

from strategies.environments import target_env
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.errors import LimitError
from verify.ir.program import Placed
from verify.ir.text.syntax import DEFAULT_VERSION, OpTable
from verify.refinement.refines import Outcome, refines
from verify.refinement.verdict import Verdict
from verify.semantics.definition import OpDef


def verdict_of(outcome: Outcome) -> Result:
    return Result(**vars(outcome))


def decide_pair(source: Placed, target: Placed, settings: Settings) -> Result:
    for side, verdict in ((source, Verdict.ERROR), (target, Verdict.INVALID)):
        for function in side.with_callees():
            if error := function.error:
                return Result(
                    Verdict.ERROR if isinstance(error, LimitError) else verdict, str(error)
                )
    result = verdict_of(refines(source, target, settings.table, settings.options))
    return (
        validated(result, source, target, settings, DEFAULT_VERSION)
        if settings.spirv_val
        else result
    )


def validated(
    result: Result, source: Placed, target: Placed, settings: Settings, version: int
) -> Result:
    """`invalid` if spirv-val rejects the target, and no worse finding stands."""
    from verify.tools.spirv_val.validation import validate

    if result.is_finding:
        return result
    env = target.target_env or source.target_env or target_env(settings.environment)
    complaint = validate(target, settings.table, env, version)
    if not complaint or validate(source, settings.table, env, version):
        return result  # A SPIR-V source that is invalid itself is not the rewriter's fault.
    return replace(result, verdict=Verdict.INVALID, reason=complaint)


def confirmed(refuted: Result, source: Placed, target: Placed, table: OpTable[OpDef]) -> Result:
    """With what running its witness showed."""
    from verify.execution.confirm import confirm

    return replace(refuted, confirmation=confirm(source, target, refuted.witness, table))
