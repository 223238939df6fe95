"""From programs to verdicts: lower, check, validate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from verify.decide.changed import changed
from verify.decide.guard import guarded
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.verdicts import validated, verdict_of
from verify.ir.program import Operation
from verify.refinement.refines import Options, refines, without_model
from verify.refinement.verdict import PASSING, Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Lowering, Rewriter
from verify.semantics.unmodelled import unmodelled
from verify.tools.mlir_opt import pipelines


def decide_all(
    programs: Sequence[Program], rewriter: Rewriter, settings: Settings
) -> Iterator[Result]:
    """One result for each program, in order. A finding carries its source and target."""
    name, pipeline, version = rewriter.name, rewriter.pipeline, rewriter.version
    spirv = rewriter.converts
    options = replace(settings.options, spirv=spirv, index_width=pipelines.index_width(pipeline))
    if spirv or settings.environment:
        programs = [program.in_environment(settings.environment) for program in programs]

    def decide(program: Program, lowering: Lowering) -> Result:
        converted = pipelines.converted_dialects(lowering.passes or pipeline)
        result = _judge(program, lowering, options, converted, version)
        if settings.spirv_val and lowering.placed:
            result = validated(result, program.placed, lowering.placed, settings, version)
        if result.is_finding:
            target = lowering.text().rstrip()
            result = result.but(source=program.shown(version), target=target and f"{target}\n")
        return result.but(changed=_is_changed(program, lowering, version))

    for program, lowering in zip(programs, _lowerings(programs, rewriter), strict=True):
        result, passes = guarded(decide, program, lowering), lowering.passes or pipeline
        function = program.placed.function.name
        where = {"file": program.file, "line": program.line, "function": function}
        yield result.but(tool=name, tool_version=rewriter.release, passes=passes, **where)


def _lowerings(programs: Sequence[Program], rewriter: Rewriter) -> list[Lowering]:
    """After a fault of ours, the halves are tried apart, until it costs one program."""
    lowerings = guarded(rewriter.lower, programs)
    if not isinstance(lowerings, Result):
        return lowerings
    if middle := len(programs) // 2:
        return _lowerings(programs[:middle], rewriter) + _lowerings(programs[middle:], rewriter)
    return [Lowering(Verdict.ERROR, lowerings.reason, obstacle=lowerings.obstacle)] * len(programs)


def _is_changed(program: Program, lowering: Lowering, version: int) -> bool:
    if not lowering.placed:
        return lowering.outcome == Verdict.INVALID
    if not changed(program.placed, lowering.placed):
        return False
    if lowering.placed.function.kind != program.placed.function.kind:
        return True
    # A version that lacks an op was sent another, which is no work of its passes.
    definitions = (program.table.ops.get(op.name) for op in program.placed.walk())
    spellings = (spelling for op in definitions if op for spelling in op.spellings)
    if any(each.borrowed and each.since <= version <= each.until for each in spellings):
        return changed(Program.read(program.shown(version), program.table).placed, lowering.placed)
    return True


def _judge(
    program: Program, lowering: Lowering, options: Options, converted: frozenset[str], version: int
) -> Result:
    table = program.table
    if isinstance(lowering.outcome, Verdict):
        if lowering.outcome == Verdict.DECLINED and (missing := unmodelled(program.placed)):
            return verdict_of(without_model(missing, table))
        if lowering.outcome == Verdict.UNSUPPORTED:
            result = verdict_of(without_model([lowering.reason]))
            return result.but(obstacle=lowering.obstacle)
        return Result(lowering.outcome, lowering.reason, obstacle=lowering.obstacle)
    result = verdict_of(refines(program.placed, lowering.outcome, table, options))
    ops = list(lowering.outcome.walk())
    left = _left_over(ops, converted, partial(table.written, version=version))
    result = result.but(target_ops=tuple(op.name for op in ops), left=tuple(left))
    if left and result.verdict in PASSING:
        return result.but(
            verdict=Verdict.DECLINED, reason=f"left {', '.join(left)}", assumptions=()
        )
    return result


def _left_over(
    ops: list[Operation], converted: frozenset[str], written: Callable[[str], str]
) -> list[str]:
    names = (op.name for op in ops if op.dialect not in ("spirv", "func", "builtin"))
    return [name for name in dict.fromkeys(names) if _dialect_of(written(name)) in converted]


def _dialect_of(written: str) -> str:
    return written.partition(".")[0] if "." in written else "std"
