"""Lowering programs with any kind of rewriter: ours, an `mlir-opt`, or a Python callable."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from verify.decide.settings import Rewriter
from verify.dialects.table import standard_table
from verify.ir.errors import IllTyped, LimitError, ReadError, Source, TypingError, Unspellable
from verify.ir.program import Module, Placed
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.ir.text.syntax import NEWEST
from verify.lowering.driver import Declined, lower_function
from verify.rewriters.merging import lower_merged
from verify.rewriters.program import Program
from verify.semantics.unmodelled import suggestion, unmodelled
from verify.tools.mlir_opt.tool import Lowered, Tool

if TYPE_CHECKING:
    from verify.lowering.pattern import Pattern


@dataclass(frozen=True)
class Lowering:
    """The lowered function, or the verdict that took its place."""

    placed: Placed | None = None
    verdict: str = ""
    reason: str = ""
    text: Callable[[], str] = str
    obstacle: str = ""


class BuiltIn:
    """The built-in rewriter. `patterns` replace the standard ones for their ops."""

    def __init__(self, patterns: Iterable[Pattern] = ()) -> None:
        self._patterns = {name: pattern for pattern in patterns for name in pattern.ops}

    def __call__(self, text: str) -> str:
        """Raises `Declined`."""
        module = read(text, standard_table())
        outputs = []
        for placed in module.functions():
            if placed.function.error:
                raise placed.function.error
            if not placed.function.is_external:
                outputs.append(_printed(self._lowered(Program.of(placed).targeting("shader"))))
        return "// -----\n".join(outputs)

    def _lowered(self, program: Program) -> Placed:
        placed = program.placed
        function = lower_function(placed, standard_table(), placed.target_env or "", self._patterns)
        return Placed(function, (Module((function,), placed.modules[0].attributes),))


def _printed(placed: Placed, version: int = NEWEST) -> str:
    return print_module(placed.modules[0], standard_table(), version)


def name_of(rewriter: Rewriter) -> str:
    if isinstance(rewriter, BuiltIn):
        return "built-in"
    return (
        rewriter.name if isinstance(rewriter, Tool) else getattr(rewriter, "__name__", "rewriter")
    )


def version_of(rewriter: Rewriter) -> int:
    return rewriter.version if isinstance(rewriter, Tool) else NEWEST


def passes_of(rewriter: Rewriter) -> str:
    return rewriter.pipeline if isinstance(rewriter, Tool) else ""


def converts(rewriter: Rewriter) -> bool:
    """Whether it is known to aim at SPIR-V, and so to need a target environment."""
    return isinstance(rewriter, BuiltIn) or "spirv" in passes_of(rewriter)


def lower_all(programs: Sequence[Program], rewriter: Rewriter) -> list[Lowering]:
    errors = [program.error for program in programs]
    readable = [program for program, error in zip(programs, errors, strict=True) if not error]
    lowerings = iter(_lower_readable(readable, rewriter))
    return [Lowering(None, "error", str(error)) if error else next(lowerings) for error in errors]


def _lower_readable(programs: Sequence[Program], rewriter: Rewriter) -> list[Lowering]:
    if isinstance(rewriter, BuiltIn):
        return [_built_in(program, rewriter) for program in programs]
    version = version_of(rewriter)
    merged = lower_merged(programs, rewriter) if isinstance(rewriter, Tool) else {}
    done = {
        n: Lowering(each.placed(programs[n]), text=partial(each.own_text, programs[n], version))
        for n, each in merged.items()
    }
    texts = {}
    for number, program in enumerate(programs):
        try:
            if number not in done:
                texts[number] = program.text(version)
        except Unspellable as lacking:
            done[number] = Lowering(
                None, "unsupported", f"{lacking} in MLIR {version}", obstacle="unspellable"
            )
    if isinstance(rewriter, Tool):
        outputs = rewriter.lower_all(list(texts.values())) if texts else []
    else:
        outputs = [_call(rewriter, text) for text in texts.values()]
    for number, output in zip(texts, outputs, strict=True):
        done[number] = _read_output(programs[number], output, rewriter)
    return [done[number] for number in range(len(programs))]


def _built_in(program: Program, rewriter: BuiltIn) -> Lowering:
    try:
        placed = rewriter._lowered(program)
    except Declined as refusal:
        return Lowering(None, "declined", str(refusal))
    except IllTyped as broken:
        return Lowering(None, "invalid", str(broken))
    except Exception as error:  # A user's pattern may raise anything.
        return Lowering(None, "crash", _raised(error))
    for op in placed.function.body:
        try:
            standard_table().ops[op.name].check(op)
        except IllTyped as broken:
            return Lowering(None, "invalid", f"'{op.name}' {broken}", lambda: _printed(placed))
    if placed.function.body[-1].operand_types != placed.function.result_types:
        reason = "the returned types differ from the signature"
        return Lowering(None, "invalid", reason, lambda: _printed(placed))
    return Lowering(placed, text=lambda: _printed(placed))


def _raised(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"the rewriter raised {type(error).__name__} in {frame.name}: {error}"


def _call(rewriter: Rewriter, text: str) -> Lowered:
    try:
        output: object = rewriter(text)
    except Declined as refusal:
        return Lowered("", "declined", str(refusal))
    except Exception as error:
        return Lowered("", "crash", _raised(error))
    if not isinstance(output, str):
        raise TypeError(f"a rewriter must return MLIR text, not {type(output).__name__}")
    return Lowered(output)


def _read_output(program: Program, output: Lowered, rewriter: Rewriter) -> Lowering:
    def failed(verdict: str, reason: str, obstacle: str = "") -> Lowering:
        return Lowering(None, verdict, reason, lambda: output.text, obstacle)

    if output.failure == "error":
        hints = "".join(suggestion(name, standard_table()) for name in unmodelled(program.placed))
        reason = f"{program.file}:{program.line}:1: {output.reason}{hints}"
        return failed("error", reason, "rejected")
    if output.failure:
        return failed(output.failure, output.reason, "hung" if output.hung else "")
    name = program.placed.function.name
    try:
        functions = list(read(Source(output.text, "target"), standard_table()).functions())
        for placed in functions:
            if placed.function.error:
                raise placed.function.error
    except ReadError as error:
        # A tool is the judge of its own version's MLIR, but it takes some ill-typed SPIR-V.
        is_spirv = converts(rewriter) or "spirv" in error.cause
        readable = isinstance(error, LimitError) or (
            isinstance(rewriter, Tool)
            and not (isinstance(error, TypingError) and is_spirv)
            and rewriter.accepts(output.text)
        )
        if readable:
            return failed("unsupported", f"the tool's output ({error.cause})")
        return failed("invalid", str(error))
    found = next((p for p in functions if p.function.name == name and p.function.body), None)
    if found is None:
        return failed("invalid", f"the output has no function @{name}")
    return Lowering(found, text=lambda: output.text)
