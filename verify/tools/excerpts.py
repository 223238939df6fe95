"""Cutting a function, or a few of its ops, out of a program to hand to an outside one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from verify.ir.attributes import Symbol
from verify.ir.editing import edited
from verify.ir.errors import Unsupported
from verify.ir.program import SYMBOL_NAME, Block, Function, Operation, Placed, Region, Value
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import Type

Rewrite = Callable[[Operation, Operation | None], Iterable[Operation]]
"""What takes the place of an op, given the op around it."""


def rewritten(function: Function, rewrite: Rewrite) -> Function:
    """Inner ops come first."""

    def region(old: Region, parent: Operation | None) -> Region:
        return Region(tuple(block(each, parent) for each in old.blocks))

    def block(old: Block, parent: Operation | None) -> Block:
        ops = (replace(op, regions=tuple(region(x, op) for x in op.regions)) for op in old.ops)
        return Block(old.arguments, tuple(new for op in ops for new in rewrite(op, parent)))

    return replace(function, body=region(function.body, None))


def globals_of(placed: Placed) -> dict[str, Operation]:
    """The ops that declare what the function and its callees name."""
    names = (name for function in placed.with_callees() for name in function.references)
    return {name: placed.symbol(name) for name in names}


class Excerpt(NamedTuple):
    """A function and then its callees, and their globals by the symbols that they had.

    They are named f0, f1, g0 and so on, as nothing in a harness or a library is.
    """

    functions: list[Function]
    globals: dict[str, Operation]

    @staticmethod
    def of(placed: Placed, retype: Callable[[Type], Type]) -> "Excerpt":
        functions, declared = placed.with_callees(), globals_of(placed)
        names = {function.name: f"f{number}" for number, function in enumerate(functions)}
        names |= {name: f"g{number}" for number, name in enumerate(declared)}

        def attribute(value: Any) -> Any:
            return Symbol(names[value.name]) if isinstance(value, Symbol) else value

        def renamed(op: Operation, parent: Operation | None) -> list[Operation]:
            attributes = {key: attribute(value) for key, value in op.attributes.items()}
            attributes |= {"callee": names[op.callee]} if op.callee else {}
            return [replace(op, attributes=attributes, unread={})]

        def function(old: Function) -> Function:
            if not old.has_body:
                raise Unsupported(f"@{old.name}, which has no body")
            new = edited(old, values={x: Value(retype(x.type)) for x in old.values()})
            results = tuple(map(retype, old.result_types))
            return Function(names[old.name], rewritten(new, renamed).body, results)

        def global_(op: Operation) -> Operation:
            changes = {SYMBOL_NAME: names[op.symbol], "type": retype(op["type"])}
            return replace(op, attributes={**op.attributes, **changes}, unread={})

        return Excerpt(list(map(function, functions)), {k: global_(x) for k, x in declared.items()})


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
