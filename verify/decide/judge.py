"""From programs to verdicts: lower, check, validate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from verify.decide.changed import changed, changed_from_sent
from verify.decide.guard import guarded
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.verdicts import validated, verdict_of
from verify.ir.program import Operation, Placed
from verify.records import cached_property, frozen
from verify.refinement.refines import refines, without_model
from verify.refinement.verdict import PASSING, Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Lowering, Rewriter
from verify.semantics.unmodelled import unmodelled
from verify.tools.mlir_opt import pipelines


def decide_all(
    programs: Sequence[Program], rewriter: Rewriter, settings: Settings
) -> Iterator[Result]:
    """One result for each program, in order. A finding carries its source and target."""
    yield from (each.result() for each in lower_all(programs, rewriter, settings))


def lower_all(
    programs: Sequence[Program], rewriter: Rewriter, settings: Settings
) -> list["Lowered"]:
    spirv, width = rewriter.converts, pipelines.index_width(rewriter.pipeline)
    settings = replace(settings, options=replace(settings.options, spirv=spirv, index_width=width))
    if spirv or settings.environment:
        programs = [program.in_environment(settings.environment) for program in programs]
    maker = _Maker(rewriter.name, rewriter.release, rewriter.version, rewriter.pipeline)
    pairs = zip(programs, _lowerings(programs, rewriter), strict=True)
    return [Lowered(program, lowering, maker, settings) for program, lowering in pairs]


class _Maker(NamedTuple):
    """What a rewriter says of itself, asked once for many programs."""

    name: str
    release: str
    version: int
    pipeline: str


@frozen
class Lowered:
    """A program with what a rewriter made of it, before the two are compared."""

    program: Program
    lowering: Lowering
    maker: _Maker
    settings: Settings
    as_read: Placed | None = None
    """What the rewriter gives back without passes, where that may differ from the program."""

    def at_a_glance(self) -> "Lowered":
        return Lowered(
            self.program, self.lowering, self.maker, self.settings.at_a_glance, self.as_read
        )

    def result(self) -> Result:
        return self._signed(guarded(self._decided))

    def result_if_changed(self) -> Result:
        """For one who only looks for faults: what was left alone is `tested` without a look."""
        return self._signed(guarded(self._decided_if_changed))

    @property
    def _passes(self) -> str:
        return self.lowering.passes or self.maker.pipeline

    def _signed(self, result: Result) -> Result:
        program, maker = self.program, self.maker
        function = program.placed.function.name
        where = {"file": program.file, "line": program.line, "function": function}
        return result.but(tool=maker.name, tool_version=maker.release, passes=self._passes, **where)

    def _decided_if_changed(self) -> Result:
        target = self.lowering.placed
        if not target or self._is_changed:
            return self._decided()
        return self._with_what_is_left(Result(Verdict.TESTED, "it was not changed"), target)

    def _decided(self) -> Result:
        program, target, settings = self.program, self.lowering.placed, self.settings
        if target:
            result = verdict_of(refines(program.placed, target, program.table, settings.options))
            result = self._with_what_is_left(result, target)
            if settings.spirv_val:
                result = validated(result, program.placed, target, settings, self.maker.version)
        else:
            result = _without_target(program, self.lowering)
        if result.is_finding:
            text = self.lowering.text().rstrip()
            source = program.shown(self.maker.version)
            result = result.but(source=source, target=text and f"{text}\n")
        return result.but(changed=self._is_changed)

    @cached_property
    def _is_changed(self) -> bool:
        if self.as_read and self.lowering.placed:
            return changed(self.as_read, self.lowering.placed)
        return _is_changed(self.program, self.lowering, self.maker.version)

    def _with_what_is_left(self, result: Result, target: Placed) -> Result:
        ops, converted = list(target.walk()), pipelines.converted_dialects(self._passes)
        written = partial(self.program.table.written, version=self.maker.version)
        left = _left_over(ops, converted, written) if converted else []
        result = result.but(target_ops=tuple([op.name for op in ops]), left=tuple(left))
        if left and result.verdict in PASSING:
            reason = f"left {', '.join(left)}"
            return result.but(verdict=Verdict.DECLINED, reason=reason, assumptions=())
        return result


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
    return changed_from_sent(program, lowering.placed, version)


def _without_target(program: Program, lowering: Lowering) -> Result:
    assert isinstance(lowering.outcome, Verdict)
    if lowering.outcome == Verdict.DECLINED and (missing := unmodelled(program.placed)):
        return verdict_of(without_model(missing, program.table))
    if lowering.outcome == Verdict.UNSUPPORTED:
        return verdict_of(without_model([lowering.reason])).but(obstacle=lowering.obstacle)
    return Result(lowering.outcome, lowering.reason, obstacle=lowering.obstacle)


def _left_over(
    ops: list[Operation], converted: frozenset[str], written: Callable[[str], str]
) -> list[str]:
    names = (op.name for op in ops if op.dialect not in ("spirv", "func", "builtin"))
    return [name for name in dict.fromkeys(names) if _dialect_of(written(name)) in converted]


def _dialect_of(written: str) -> str:
    return written.partition(".")[0] if "." in written else "std"
