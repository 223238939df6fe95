"""An `mlir-opt` and its passes, as a rewriter."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

from verify.ir.errors import ReadError, Source, TypingError
from verify.ir.text.syntax import NEWEST, OLDEST
from verify.rewriters.merging import lower_merged
from verify.rewriters.program import Program
from verify.rewriters.protocol import Lowering
from verify.rewriters.textual import TextualRewriter
from verify.tools.mlir_opt import lit, pipelines
from verify.tools.mlir_opt.compiler import Compiler, Output
from verify.tools.process import ToolError


@dataclass(frozen=True)
class Tool(TextualRewriter):
    """An `mlir-opt`, or anything that acts like one, as a rewriter.

    `command` is a path or a name; any other value is split as a command line. Without `passes`
    it runs its version's full conversion to SPIR-V. A run that takes over `timeout` seconds hangs.
    """

    command: str | os.PathLike[str]
    passes: str | None = None
    timeout: float = field(default=5.0, kw_only=True)

    def __call__(self, text: str) -> str:
        """The output for a text in this tool's own spelling. Raises `ToolError` if it fails."""
        [output] = self.rewrite([text])
        if output.failure:
            raise ToolError(f"{output.failure}: {output.reason}")
        return output.text

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.name, self.timeout)

    @property
    def name(self) -> str:
        return os.fspath(self.command)

    @property
    def version(self) -> int:
        return self.compiler.version

    @property
    def pipeline(self) -> str:
        return pipelines.full_conversion(self.version) if self.passes is None else self.passes

    @property
    def pass_names(self) -> frozenset[str]:
        return self.compiler.pass_names

    @property
    def awaits_passes(self) -> bool:
        return self.passes is None

    def with_passes(self, passes: str) -> Self:
        return replace(self, passes=passes)

    def for_file(self, source: Source) -> list[Self]:
        lines = lit.run_lines(source, self.compiler) if self.awaits_passes else ()
        return list(map(self.with_passes, lines)) or [self]

    def for_stored(self, passes: str) -> Self:
        """They are data, as a RUN line is. One version's conversion stands for another's."""
        if not (passes and self.awaits_passes):
            return self
        for version in range(NEWEST, OLDEST - 1, -1):
            if (theirs := pipelines.full_conversion(version)) in passes:
                passes = passes.replace(theirs, pipelines.full_conversion(self.version))
                break
        unrolling = pipelines.conversions(self.version, self.pass_names)[3:]
        if unrolling and passes in pipelines.UNROLLING_CONVERSIONS:
            return self.with_passes(unrolling[0])
        return self.with_passes(lit.passes_among(pipelines.split(passes), self.compiler))

    def check_passes(self) -> None:
        self.compiler.check_passes(self.pipeline)

    def unverified_output(self, texts: Sequence[str]) -> list[str]:
        return self.compiler.unverified_output(texts, self.pipeline)

    def disassemble(self, bytecode: bytes) -> str:
        return self.compiler.disassemble(bytecode)

    def rewrite(self, texts: Sequence[str]) -> list[Output]:
        return self.compiler.compile_all(texts, self.pipeline)

    def _lower(self, programs: Sequence[Program]) -> list[Lowering]:
        done = {
            n: Lowering(x.placed(programs[n]), text=partial(x.own_text, programs[n], self.version))
            for n, x in lower_merged(programs, self.compiler, self.pipeline).items()
        }
        rest = iter(super()._lower([each for n, each in enumerate(programs) if n not in done]))
        return [done.get(number) or next(rest) for number in range(len(programs))]

    def _vouches_for(self, text: str, error: ReadError) -> bool:
        """A tool is the judge of its own version's MLIR, but it takes some ill-typed SPIR-V."""
        is_spirv = self.converts or "spirv" in error.cause
        return not (isinstance(error, TypingError) and is_spirv) and self.compiler.accepts(text)
