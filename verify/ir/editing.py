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
    if arguments is not None:
        entry, *rest = function.body.blocks
        function = replace(function, body=Region((Block(tuple(arguments), entry.ops), *rest)))
    return Copier(ops or {}, values or {}).function(function)


class Copier:
    """The walk of `edited`. A subclass may change more on the way."""

    def __init__(
        self, ops: Mapping[Operation, Sequence[Operation]], values: Mapping[Value, Value]
    ) -> None:
        self.ops, self.values = ops, values

    def function(self, function: Function) -> Function:
        body = self.region(function.body)
        returns = (block.ops[-1] for block in body.blocks if block.ops and block.ops[-1].is_return)
        types = next((op.operand_types for op in returns), function.result_types)
        workgroup, private = self.defined(function.workgroup), self.defined(function.private)
        return replace(
            function, body=body, result_types=types, workgroup=workgroup, private=private
        )

    def region(self, region: Region) -> Region:
        blocks = [Block(self.defined(x.arguments), self.each(x.ops)) for x in region.blocks]
        return Region(tuple(blocks))

    def each(self, ops: Sequence[Operation]) -> tuple[Operation, ...]:
        new = [each for op in ops for each in self.ops.get(op, (op,))]
        return tuple([self.op(op) if op.regions or self.values else op for op in new])

    def op(self, op: Operation) -> Operation:
        return replace(
            op,
            operands=self.used(op.operands),
            results=self.defined(op.results),
            regions=tuple(map(self.region, op.regions)),
            successors=tuple(Successor(to, self.used(passed)) for to, passed in op.successors),
        )

    def defined(self, values: Sequence[Value]) -> tuple[Value, ...]:
        return tuple([self.values.get(value, value) for value in values])

    def used(self, values: Sequence[Value]) -> tuple[Value, ...]:
        return self.defined(values)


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
