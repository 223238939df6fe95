"""An `mlir-opt` and its passes, as a rewriter."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from time import time
from typing import Self

from verify.ir.errors import ReadError, Source, TypingError, Unspellable
from verify.ir.program import Placed
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import NEWEST
from verify.ir.types import MemRefType
from verify.notices import warn
from verify.refinement.verdict import Verdict
from verify.rewriters.merging import lower_merged
from verify.rewriters.program import Program
from verify.rewriters.protocol import Logged, Lowering
from verify.rewriters.textual import TextualRewriter
from verify.tools.mlir_opt import compiling, diagnostics, lit, pipelines
from verify.tools.mlir_opt.compiler import GIGABYTES, Compiler, Output
from verify.tools.mlir_opt.families import family_of
from verify.tools.process import ToolError


@dataclass(frozen=True)
class Tool(TextualRewriter):
    """An `mlir-opt`, or anything that acts like one, as a rewriter.

    `command` is a path or a name; any other value is split as a command line. Without `passes`
    it runs its full conversion to SPIR-V. A run that takes over `timeout` seconds hangs, and one
    that takes over `memory` gigabytes is ended too.
    """

    command: str | os.PathLike[str]
    passes: str | None = None
    timeout: float = field(default=5.0, kw_only=True)
    memory: float = field(default=GIGABYTES, kw_only=True)
    run_line: int = field(default=0, kw_only=True, repr=False)
    confined: bool = field(default=False, kw_only=True, repr=False)
    deadline: float | None = field(default=None, kw_only=True, repr=False)
    trusts_crashes: bool = field(default=False, kw_only=True, repr=False)

    def __call__(self, text: str) -> str:
        """The output for a text in this tool's own spelling. Raises `ToolError` if it fails."""
        [output] = self._for_text(text).rewrite([text])
        if output.failure:
            raise ToolError(f"{output.failure}: {output.reason}")
        return output.text

    @cached_property
    def compiler(self) -> Compiler:
        limits = self.timeout, self.memory, self.confined, self.deadline
        return Compiler(self.name, *limits, self.trusts_crashes)

    @property
    def name(self) -> str:
        return os.fspath(self.command)

    @property
    def version(self) -> int:
        return self.compiler.version

    @property
    def release(self) -> str:
        return self.compiler.release

    @property
    def pipeline(self) -> str:
        if self.passes is None:
            return pipelines.full_conversion(self.version, self.pass_names)
        return self.passes

    @property
    def pass_names(self) -> frozenset[str]:
        return self.compiler.pass_names

    @property
    def lacks(self) -> frozenset[str]:
        return family_of(self.pass_names).lacks

    def expects(self, op: str) -> bool:
        return True

    @property
    def awaits_passes(self) -> bool:
        return self.passes is None

    def with_passes(self, passes: str) -> Self:
        return replace(self, passes=passes)

    def confining(self) -> Self:
        return replace(self, confined=True)

    def until(self, deadline: float, *, trusts_crashes: bool = False) -> Self:
        return replace(self, deadline=deadline, trusts_crashes=trusts_crashes)

    def for_file(self, source: Source) -> list[Self | ReadError]:
        lines = lit.run_lines(source, self.compiler) if self.awaits_passes else ()
        return [
            replace(self, passes=line, run_line=offset, confined=True)
            if isinstance(line, str)
            else line
            for offset, line in lines
        ] or [self]

    def for_stored(self, passes: str) -> Self:
        """They are data, as a RUN line is. One compiler's conversion stands for another's."""
        if not (passes and self.awaits_passes):
            return self
        ours = pipelines.translated(passes, self.version, self.pass_names)
        kept = ours and lit.passes_among(pipelines.split(ours), self.compiler)
        return replace(self, passes=kept, confined=True)

    def _for_text(self, text: str) -> Self:
        needs = pipelines.needs_of(text) if self.awaits_passes else None
        if not needs:
            return self
        return self.with_passes(pipelines.full_conversion(self.version, self.pass_names, needs))

    def _for_program(self, program: Program) -> Self:
        if not self.awaits_passes or _is_on_values(program.placed):
            return self
        try:
            return self._for_text(program.text(self.version))
        except Unspellable:
            return self

    def check_passes(self) -> None:
        self.compiler.check_passes(self.pipeline)

    def trouble(self) -> str:
        # Past the deadline it is still asked, but is not waited for as long.
        deadline = self.deadline and max(self.deadline, time() - 1.4 * self.timeout)
        function = "func.func" if self.version >= 15 else "func"
        trivial = f"{function} @f(%a: i32) -> i32 {{\n  return %a : i32\n}}\n"
        return replace(self.compiler, deadline=deadline).objection(trivial)

    def unverified_output(self, texts: Sequence[str]) -> list[str]:
        return compiling.unverified_output(self.compiler, texts, self.pipeline)

    def logged(self, program: Program) -> Logged:
        try:
            text = "" if program.error else program.text(self.version)
        except Unspellable:
            text = ""
        if not text:
            return Logged()
        passes = self._for_text(text).pipeline
        prefix = "--mlir-print-ir" if self.version >= 15 else "--print-ir"
        dumps = [f"{prefix}-{what}" for what in ("before-all", "after-all", "module-scope")]
        flags = [*pipelines.split(passes), *dumps, "--mlir-disable-threading"]
        finished = self.compiler.run(text, flags, self.timeout)
        return Logged(passes, finished.stderr, diagnostics.death(finished, self.timeout))

    def disassemble(self, bytecode: bytes) -> str:
        return self.compiler.disassemble(bytecode)

    def rewrite(self, texts: Sequence[str]) -> list[Output]:
        return compiling.compile_all(self.compiler, texts, self.pipeline)

    def _lower(self, programs: Sequence[Program]) -> list[Lowering]:
        if self.compiler.major > NEWEST:
            warn(
                f"{self.name} is LLVM {self.release}, newer than the {NEWEST} that lanewise knows; "
                "it gets generic syntax where it rejects ours, and an op's meaning may have changed"
            )
        done: dict[int, Lowering] = {}
        groups: dict[Tool, dict[int, Program]] = defaultdict(dict)
        lacks = self.lacks
        for number, program in enumerate(programs):
            if lacks and (lacking := _ops_in(lacks, program)):
                reason = f"{', '.join(lacking)} in {self.name}"
                done[number] = Lowering(Verdict.UNSUPPORTED, reason, obstacle="unspellable")
            else:
                groups[self._for_program(program)][number] = program
        for tool, group in groups.items():
            for number, lowering in zip(group, tool._lower_alike([*group.values()]), strict=True):
                done[number] = lowering if tool is self else replace(lowering, passes=tool.pipeline)
        return [done[number] for number in range(len(programs))]

    def _lower_alike(self, programs: Sequence[Program]) -> list[Lowering]:
        version = self.version
        done = {
            n: Lowering(x.placed(programs[n]), text=partial(x.own_text, programs[n], version))
            for n, x in lower_merged(programs, self.compiler, self.pipeline).items()
        }
        rest = {number: each for number, each in enumerate(programs) if number not in done}
        done.update(zip(rest, super()._lower([*rest.values()]), strict=True))
        if self.compiler.major > NEWEST:
            unread = ("rejected", "unread")
            done |= self._in_generic_syntax(
                {n: rest[n] for n in rest if done[n].obstacle in unread}
            )
        return [done[number] for number in range(len(programs))]

    def _in_generic_syntax(self, programs: dict[int, Program]) -> dict[int, Lowering]:
        """It changes less between versions than an op's own syntax does."""
        texts = [
            print_module(program.placed.modules[0], program.table, self.version, generic=True)
            for program in programs.values()
        ]
        passes = f"{self.pipeline} --mlir-print-op-generic"
        outputs = compiling.compile_all(self.compiler, texts, passes) if texts else []
        return {n: self._read(programs[n], each) for n, each in zip(programs, outputs, strict=True)}

    def _vouches_for(self, text: str, error: ReadError) -> bool:
        """A tool is the judge of its own version's MLIR, but it takes some ill-typed SPIR-V."""
        if isinstance(error, TypingError) and (self.converts or "spirv" in error.cause):
            return False
        return not replace(self.compiler, deadline=None).objection(text)


def _ops_in(dialects: frozenset[str], program: Program) -> list[str]:
    return list(dict.fromkeys(op.name for op in program.placed.walk() if op.dialect in dialects))


def _is_on_values(placed: Placed) -> bool:
    """Whether it plainly has no control flow, buffer or kernel. This spares printing it."""
    function = placed.function
    if function.verbatim or function.kind == "gpu.func":
        return False
    if any(isinstance(argument.type, MemRefType) for argument in function.arguments):
        return False
    return pipelines.BEYOND_VALUES.isdisjoint(op.dialect for op in placed.walk())
