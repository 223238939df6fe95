"""Our own lowering, as a rewriter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from verify.dialects.loading import Named, load_all, table_with
from verify.faults import DialectError, raised
from verify.ir.errors import IllTyped
from verify.ir.program import Placed
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.lowering.environment import Declined
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Lowering, Rewriter
from verify.semantics.definition import OpDef

if TYPE_CHECKING:
    from verify.lowering.pattern import Pattern


def _text(target: Placed, table: OpTable[OpDef]) -> str:
    """A SPIR-V op that the source already had may be newer than the default spelling."""
    return Program(target, table).shown()


class BuiltIn(Rewriter):
    """The built-in rewriter. `patterns` replace the standard ones for their ops.

    `dialects` serve a direct call with text. In a job, programs come with the job's table.
    """

    name = "built-in"
    converts = True

    def __init__(self, patterns: Iterable[Pattern] = (), *, dialects: Sequence[Named] = ()) -> None:
        self._patterns = {name: pattern for pattern in patterns for name in pattern.ops}
        self._dialects = load_all(dialects)

    def __call__(self, text: str) -> str:
        """Raises `Declined`."""
        table, outputs = table_with(self._dialects), []
        for placed in read(text, table).functions():
            if placed.function.error:
                raise placed.function.error
            if not placed.function.is_external:
                target = self._target(Program.of(placed, table).in_environment("shader"))
                outputs.append(_text(target, table))
        return "// -----\n".join(outputs)

    def expects(self, op: str) -> bool:
        from verify.lowering.patterns import standard_patterns  # Late, for a quick start.

        return op in self._patterns or op in standard_patterns()

    def _lower(self, programs: Sequence[Program]) -> list[Lowering]:
        return list(map(self._checked, programs))

    def _target(self, program: Program) -> Placed:
        from verify.lowering.driver import lower_function  # Late, for a quick start.

        placed = program.placed
        return lower_function(placed, program.table, placed.target_env or "", self._patterns)

    def _checked(self, program: Program) -> Lowering:
        try:
            placed = self._target(program)
        except Declined as refusal:
            return Lowering(Verdict.DECLINED, str(refusal))
        except IllTyped as broken:
            return Lowering(Verdict.INVALID, str(broken))
        except DialectError:
            raise
        except Exception as error:  # A user's pattern may raise anything.
            return Lowering(Verdict.CRASH, raised(error))
        function, text = placed.function, partial(_text, placed, program.table)
        for op in function.walk():
            try:
                program.table.ops[op.name].check(op)
            except IllTyped as broken:
                return Lowering(Verdict.INVALID, f"'{op.name}' {broken}", text)
        if tuple(value.type for value in function.returned) != function.result_types:
            return Lowering(Verdict.INVALID, "the returned types differ from the signature", text)
        return Lowering(placed, text=text)
