"""From programs to verdicts: lower, check, validate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.decide.result import Result
from verify.decide.settings import Rewriter, Settings
from verify.decide.verdicts import validated, verdict_of
from verify.dialects.table import standard_table
from verify.ir.program import Operation
from verify.refinement.refines import Options, refines, without_model
from verify.rewriters.lowering import Lowering, converts, lower_all, name_of, passes_of, version_of
from verify.rewriters.program import Program
from verify.semantics.unmodelled import unmodelled
from verify.tools.mlir_opt import pipelines


def decide_all(
    programs: Sequence[Program], rewriter: Rewriter, settings: Settings
) -> Iterator[Result]:
    """One result for each program, in order. A finding carries its source and target."""
    name, passes, version = name_of(rewriter), passes_of(rewriter), version_of(rewriter)
    spirv = converts(rewriter)
    options = replace(settings.options, spirv=spirv, index_width=pipelines.index_width(passes))
    if spirv or settings.target:
        programs = [program.targeting(settings.target) for program in programs]
    # Only a lowering to SPIR-V heeds what the environment lacks.
    exact = replace(options, assumptions=options.assumptions - {"excess-precision"})
    converted = pipelines.converted_dialects(passes)
    for program, lowering in zip(programs, lower_all(programs, rewriter), strict=True):
        fitting = options if spirv or _has_spirv(lowering) else exact
        result = _judge(program, lowering, fitting, converted, version)
        if settings.spirv_val and lowering.placed:
            result = validated(result, program.placed, lowering.placed, settings, version)
        if result.is_finding:
            result = replace(result, source=program.text(version), target=lowering.text())
        function = program.placed.function.name
        where = {"file": program.file, "line": program.line, "function": function}
        yield replace(result, tool=name, passes=passes, **where)  # type: ignore[arg-type]


def _has_spirv(lowering: Lowering) -> bool:
    ops = lowering.placed.function.body if lowering.placed else ()
    return any(op.dialect == "spirv" for op in ops)


def _judge(
    program: Program, lowering: Lowering, options: Options, converted: set[str], version: int
) -> Result:
    table = standard_table()
    if lowering.placed is None:
        if lowering.verdict == "declined" and (missing := unmodelled(program.placed)):
            return verdict_of(without_model(missing, table))
        result = Result(lowering.verdict, lowering.reason, obstacle=lowering.obstacle)
        if result.verdict == "unsupported":
            return replace(
                result, reason=f"no model for {result.reason}", unsupported=(result.reason,)
            )
        return result
    result = verdict_of(refines(program.placed, lowering.placed, table, options))
    ops = [op for function in lowering.placed.with_callees() for op in function.body]
    left = _left_over(ops, converted, version)
    result = replace(result, target_ops=tuple(op.name for op in ops), left=tuple(left))
    if left and result.verdict in ("proved", "tested"):
        return replace(result, verdict="declined", reason=f"left {', '.join(left)}", assumptions=())
    return result


def _left_over(ops: list[Operation], converted: set[str], version: int) -> list[str]:
    names = (op.name for op in ops if op.dialect not in ("spirv", "func", "builtin"))
    return [name for name in dict.fromkeys(names) if _dialect_in(version, name) in converted]


def _dialect_in(version: int, name: str) -> str:
    written = standard_table().written(name, version)
    return written.partition(".")[0] if "." in written else "std"
