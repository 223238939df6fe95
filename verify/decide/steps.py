"""The verdict on one step of a log."""

import shlex
from dataclasses import replace

from verify.decide.changed import changed
from verify.decide.guard import guarded
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.verdicts import confirmed, decide_pair, verdict_of
from verify.ir.errors import ReadError, Source, TypingError
from verify.ir.program import Placed
from verify.ir.text.boundaries import FUNCTION_KINDS
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.logs.steps import PassStep, pipeline_in
from verify.notices import warn
from verify.refinement.refines import without_model
from verify.refinement.verdict import Verdict
from verify.rewriters.pairing import Copy, Rank, read_target
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.semantics.definition import OpDef
from verify.semantics.kernels import launch_of
from verify.tools.mlir_opt import diagnostics, pipelines

_KEPT = 8
_SHARE_ON_A_DYNAMIC_GRID = 0.05  # Of the time limit.
_UNCHANGED = Result(Verdict.VACUOUS, "the pass now leaves this function as it is")

_recent: dict[tuple[int, str, str], Placed] = {}
"""One step's target is the next one's source."""


def decide_step(step: PassStep, settings: Settings, passes: str = "") -> Result | None:
    """None if the pass changed nothing that counts. `passes` are all of the run, if known."""
    passes = passes or _flag(step)
    options = replace(settings.options, index_width=pipelines.index_width(passes))
    result = guarded(_decide, step, replace(settings, options=options))
    return result and _labelled(result, step)


def run_again(step: PassStep, tool: Rewriter, settings: Settings) -> Result | None:
    """With the target that the tool makes of the step's source now."""
    step = replace(step, pipeline=pipeline_in(tool.version, step.pipeline))
    if not step.before:
        return decide_step(step, settings)
    output = tool.for_stored(_flag(step)).output_for(step.before.text)
    if output.failure:
        result = _labelled(Result(output.failure, output.reason, obstacle=output.obstacle), step)
    else:
        header, after = step.header._replace(failure=""), Source(output.text, "target")
        again = replace(step, header=header, after=after, verdict=None, kinds=step.kinds[:1])
        result = decide_step(again, settings) or _labelled(_UNCHANGED, step)
    return result.but(tool=tool.name, tool_version=tool.release)


def _flag(step: PassStep) -> str:
    return step.pipeline and shlex.quote(f"--pass-pipeline={step.pipeline}")


def _labelled(result: Result, step: PassStep) -> Result:
    header = step.header
    result = result.but(function=step.function, scope=step.scope, passes=_flag(step))
    result = result.but(pass_name=header.name, step=header.number)
    if not result.is_finding:
        return result
    if step.may_start_anew:
        warn(
            f"@{step.function} goes through {header.name} a second time; if that is another "
            "function of this name, as after --split-input-file, the finding is false, and "
            "--mlir-print-ir-before-all tells them apart"
        )
    source, target = (side.text if side else "" for side in (step.before, step.after))
    return result.but(source=source, target=target, blame=f"--{header.name}")


def _decide(step: PassStep, settings: Settings) -> Result | None:
    failure = step.header.failure
    settled = Result(step.verdict, step.reason, changed=bool(step.after)) if step.verdict else None
    declined = Result(Verdict.DECLINED, f"the pass failed: {failure}")
    if not (step.before and step.after):
        return settled or declined
    if foreign := [kind for kind in dict.fromkeys(step.kinds) if kind not in FUNCTION_KINDS]:
        unmodelled = verdict_of(without_model(foreign)).but(changed=True)
        return settled or (declined if failure else unmodelled)
    try:
        source = _function(step.before, step.function, settings.table)
    except ReadError as error:
        return settled or (declined if failure else _unread(error))
    try:
        target = _function(step.after, step.function, settings.table, source)
    except ReadError as error:
        if _is_broken(error, failure):
            return settled or Result(Verdict.INVALID, failure or str(error), changed=True)
        return settled or (declined if failure else _unread(error))
    if failure:
        return declined
    is_moved = not step.moved_ops.isdisjoint(settings.table.spelled)
    if not (is_moved or changed(source, target) or _size(source) != _size(target)):
        return None
    return settled or _across(step, source, target, settings)


def _size(placed: Placed) -> int:
    """Removing dead ops or merging constants is a step too, though it is not `changed`."""
    return sum(1 for _ in placed.function.walk())


def _across(step: PassStep, source: Placed, target: Placed, settings: Settings) -> Result | None:
    if settings.environment:
        source = Program(source, settings.table).in_environment(settings.environment).placed
    result = decide_pair(source, target, _for_step(source, settings))
    if result.is_finding and step.has_callers:
        return None  # Its callers have steps of their own.
    if result.verdict == Verdict.INVALID and Copy.of(target).rank == Rank.PLAIN:
        # Outside a conversion to SPIR-V, a compiler may choose how its functions are called.
        what = "a change of signature"
        reason = f"{what}: {result.reason}"
        return Result(Verdict.UNSUPPORTED, reason, unsupported=(what,), changed=True)
    if settings.confirm and result.verdict == Verdict.REFUTED:
        return confirmed(result, source, target, settings)
    return result


def _for_step(source: Placed, settings: Settings) -> Settings:
    """A dispatch on a dynamic grid loops over it, so solvers can add no more than a bound."""
    launch = launch_of(source, settings.table)
    if not launch or launch.count or not launch.is_partial:
        return settings
    return settings.hurried(settings.options.timeout * _SHARE_ON_A_DYNAMIC_GRID)


def _is_broken(error: ReadError, failure: str) -> bool:
    """A compiler is the judge of its own IR, but its verifier takes some ill-typed SPIR-V."""
    if not isinstance(error, TypingError):
        return False
    return not diagnostics.is_refusal([failure]) if failure else "spirv" in error.cause


def _unread(error: ReadError) -> Result:
    reason = f"the dump cannot be read: {error}"
    if "function @" in error.cause or "symbol" in error.cause:
        reason += " (--mlir-print-ir-module-scope shows what a function refers to)"
    what = "a dump that cannot be read"
    return Result(Verdict.UNSUPPORTED, reason, unsupported=(what,), changed=True)


def _function(
    text: Source, name: str, table: OpTable[OpDef], source: Placed | None = None
) -> Placed:
    """Raises `ReadError`."""
    key = id(table), name, text.text
    if key not in _recent:
        named = [each for each in read(text, table).functions() if each.function.name == name]
        placed = named[0] if len(named) == 1 else None
        if source and len(named) > 1:
            placed = read_target(text.text, Program(source, table))
        if placed is None:
            raise ReadError(text, 0, f"there is no one function named {name}")
        for error in filter(None, (function.error for function in placed.with_callees())):
            raise error
        if len(_recent) == _KEPT:
            del _recent[next(iter(_recent))]
        _recent[key] = placed
    return _recent[key]
