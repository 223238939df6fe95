"""Printing an edited program, in which ops without a model stand in generic syntax."""

from dataclasses import replace

from verify.ir.attributes import spell, spell_string
from verify.ir.cutting import cut_out
from verify.ir.errors import Unspellable
from verify.ir.program import Operation
from verify.ir.text.printer import Printer
from verify.ir.types import UNKNOWN, FunctionType
from verify.rewriters.program import Program


def spelled(program: Program, version: int) -> str:
    """Raises `Unspellable`, and `IllTyped`: an op's printer relies on its typing rule."""
    placed = program.placed
    for op in placed.function.walk():
        if not op.unmodelled:
            program.table.ops[op.name].check(op)
    if any(op.unmodelled for op in placed.function.walk()):
        lines = _GenericPrinter(program.table, version).function(placed.function)
        written = replace(placed.function, verbatim="\n".join(lines))
        program = replace(program, placed=cut_out(placed, written))
    return program.text(version)


class _GenericPrinter(Printer):
    def operation(self, op: Operation) -> str:
        if not op.unmodelled:
            return super().operation(op)
        type = FunctionType(op.operand_types, tuple(result.type for result in op.results))
        if UNKNOWN in type.results or op.unmodelled != op.name:  # The reader skipped its text.
            raise Unspellable(op.name)
        results, operands = (
            ", ".join(map(self.names.__getitem__, x)) for x in (op.results, op.operands)
        )
        regions = ", ".join(self._region(region, True, True) for region in op.regions)
        parts = (
            results and f"{results} =",
            f"{spell_string(op.name)}({operands})",
            regions and f"({regions})",
            spell(op.unread) if op.unread else "",
            f": {type}",
        )
        return " ".join(filter(None, parts))
