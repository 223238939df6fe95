"""Making one function from another. Nothing here checks that the result is well typed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Block, Function, Operation, Placed, Region, Successor, Value


class Site(NamedTuple):
    """An op, and the values in reach before it: those of the blocks around it, and of entries."""

    op: Operation
    visible: tuple[Value, ...]


def sites(region: Region, outer: tuple[Value, ...] = ()) -> Iterator[Site]:
    """In the order of the text."""
    for number, block in enumerate(region.blocks):
        visible = outer + block.arguments
        for op in block.ops:
            yield Site(op, visible)
            for inner in op.regions:
                yield from sites(inner, visible)
            visible += op.results
        outer = outer if number else visible


def edited(
    function: Function,
    ops: Mapping[Operation, Sequence[Operation]] | None = None,
    values: Mapping[Value, Value] | None = None,
    arguments: Sequence[Value] | None = None,
) -> Function:
    """Each of `ops` gives way to its list, and then each of `values` to its own, everywhere.

    The types of the function's results follow what it then returns.
    """
    entry, *rest = function.body.blocks
    entry = entry if arguments is None else Block(tuple(arguments), entry.ops)
    body = _region(Region((entry, *rest)), ops or {}, values or {})
    returns = (block.ops[-1] for block in body.blocks if block.ops and block.ops[-1].is_return)
    types = next((op.operand_types for op in returns), function.result_types)
    workgroup, private = (
        tuple((values or {}).get(value, value) for value in memory)
        for memory in (function.workgroup, function.private)
    )
    return replace(function, body=body, result_types=types, workgroup=workgroup, private=private)


def _region(
    region: Region, ops: Mapping[Operation, Sequence[Operation]], values: Mapping[Value, Value]
) -> Region:
    def mapped(some: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple([values.get(value, value) for value in some])

    def rebuilt(op: Operation) -> Operation:
        if not (op.regions or values):
            return op
        return replace(
            op,
            operands=mapped(op.operands),
            results=mapped(op.results),
            regions=tuple(_region(inner, ops, values) for inner in op.regions),
            successors=tuple(Successor(to, mapped(passed)) for to, passed in op.successors),
        )

    def block(old: Block) -> Block:
        new = [rebuilt(each) for op in old.ops for each in ops.get(op, (op,))]
        return Block(mapped(old.arguments), tuple(new))

    return Region(tuple(map(block, region.blocks)))


def renewed(function: Function) -> Function:
    """A copy that shares no value with it, and whose values have no names."""
    return edited(function, values={value: Value(value.type) for value in function.values()})


def without_dead_ops(placed: Placed) -> Function:
    function = placed.function
    needed = needed_ops(function, lambda op: has_effect(op, placed))
    dead = {op: () for op in function.walk() if op not in needed}
    return edited(function, dead) if dead else function


def without_unused_arguments(function: Function) -> Function:
    """Unless they have attributes, which go by their places."""
    used = {value for op in function.walk() for value in op.uses}
    if used.issuperset(function.arguments) or "arg_attrs" in function.attributes:
        return function
    return edited(function, arguments=[x for x in function.arguments if x in used])
