"""Cutting a function, or a few of its ops, out of a program to hand to an outside one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from verify.ir.program import Function, Operation, Placed, Region, Value
from verify.ir.text.syntax import OpSyntax, OpTable


def renumbered(placed: Placed) -> list[Function]:
    """The function and its callees as f0, f1 and so on, names that no harness or library has."""
    functions = placed.with_callees()
    names = {function.name: f"f{number}" for number, function in enumerate(functions)}
    return [
        replace(
            function,
            name=names[function.name],
            visibility="",
            attributes={},
        ).with_ops(
            replace(op, attributes={**op.attributes, "callee": names[op.callee]})
            if op.callee
            else op
            for op in function.body.entry.ops
        )
        for function in functions
    ]


def inputs_of(ops: Iterable[Operation]) -> tuple[Value, ...]:
    """The values that the ops, and those in their regions, use and do not define."""
    defined: set[Value] = set()
    used: dict[Value, None] = {}
    for op in ops:
        for each in (op, *(inner for region in op.regions for inner in region.walk())):
            used |= dict.fromkeys(each.uses)
            defined.update(each.results)
            defined.update(x for part in each.regions for b in part.blocks for x in b.arguments)
    return tuple(value for value in used if value not in defined)


def function_of(
    ops: Sequence[Operation], returned: Sequence[Value], table: OpTable[OpSyntax]
) -> Function:
    """The ops on their own. What they use and do not define is an argument."""
    end = table.create("func.return", returned, ())
    return Function("ops", Region.of(inputs_of(ops), (*ops, end)), end.operand_types)
