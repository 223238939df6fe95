"""What every rewriter offers: the built-in one, a tool, and a user's callable."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from verify.ir.errors import ReadError, Source
from verify.ir.program import Placed
from verify.ir.text.syntax import DEFAULT_VERSION
from verify.records import frozen
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.tools.process import ToolError

if TYPE_CHECKING:
    from verify.tools.mlir_opt.compiler import Compiler, Output


@frozen
class Lowering:
    """The target, or the verdict that took its place."""

    outcome: Placed | Verdict
    reason: str = ""
    text: Callable[[], str] = str
    obstacle: str = ""
    passes: str = ""  # Where they were chosen for this program, and are not the `pipeline`.

    @property
    def placed(self) -> Placed | None:
        return self.outcome if isinstance(self.outcome, Placed) else None


class Logged(NamedTuple):
    """A run with a dump around each pass. `death` says how the tool died, if it did."""

    passes: str = ""
    log: str = ""
    death: str = ""


class Rewriter(ABC):
    """Turns sources into targets. The defaults suit one that has no passes."""

    passes: str | None = None  # Those that the user gave.
    run_line: int = 0  # Where its passes stand in the checked file, if they are from there.

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def _lower(self, programs: Sequence[Program]) -> list[Lowering]:
        """For programs that were read without an error."""

    def lower(self, programs: Sequence[Program]) -> list[Lowering]:
        """One for each program, in order."""
        errors = [program.error for program in programs]
        readable = [program for program, error in zip(programs, errors, strict=True) if not error]
        lowerings = iter(self._lower(readable))
        return [Lowering(Verdict.ERROR, str(e)) if e else next(lowerings) for e in errors]

    @property
    def version(self) -> int:
        """The version of MLIR whose spelling it reads."""
        return DEFAULT_VERSION

    @property
    def release(self) -> str:
        """The version that it says it is, such as `22.1.8`."""
        return ""

    @property
    def compiler(self) -> "Compiler | None":
        """The outside program that it runs."""
        return None

    @property
    def lacks(self) -> frozenset[str]:
        """The dialects that it cannot read."""
        return frozenset()

    def expects(self, op: str) -> bool:
        """Whether a campaign may give it this op of loops, branches or buffers unasked."""
        return False

    @property
    def converts(self) -> bool:
        """Whether it is known to aim at SPIR-V, and so to need a target environment."""
        return "spirv" in self.pipeline

    @property
    def pipeline(self) -> str:
        """The passes that it runs."""
        return ""

    @property
    def pass_names(self) -> frozenset[str]:
        """The passes that it could run."""
        return frozenset()

    @property
    def awaits_passes(self) -> bool:
        """Whether its passes are ours to choose."""
        return False

    def with_passes(self, passes: str) -> Self:
        return self

    def confining(self) -> Self:
        """As it would run passes that come from a file."""
        return self

    def until(self, deadline: float, *, trusts_crashes: bool = False) -> Self:
        """It leaves programs untried after a hang, and soon after the deadline.

        One that `trusts_crashes` does not repeat them, and so suits a caller who does.
        """
        return self

    def trouble(self) -> str:
        """How it fails on a trivial program just now, or ""."""
        return ""

    def for_file(self, source: Source) -> list[Self | ReadError]:
        """One for each of the file's RUN lines, or why that one cannot be followed; else itself."""
        return [self]

    def for_stored(self, passes: str) -> Self:
        """As it would run the passes of a stored finding."""
        return self

    def check_passes(self) -> None:  # noqa: B027 - without passes there is nothing to check.
        """Raises `ToolError` if it fails on its passes alone."""

    def unverified_output(self, texts: Sequence[str]) -> list[str]:
        """What it makes of each text, where a verifier kept that from being shown."""
        return [""] * len(texts)

    @property
    def has_passes(self) -> bool:
        return self.awaits_passes or self.passes is not None

    def logged(self, program: Program) -> Logged:
        """Empty for a program that it cannot be given."""
        return Logged()

    def output_for(self, text: str) -> "Output":
        """What it makes of a text in its own spelling."""
        raise ToolError(f"{self.name} runs no passes")

    def disassemble(self, bytecode: bytes) -> str:
        raise ToolError("this is MLIR bytecode; reading it needs --tool")
