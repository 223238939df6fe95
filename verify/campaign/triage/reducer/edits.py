"""A change to a function, as data, so that two changes can be joined.

An edit need not keep the function whole. A value that loses its definition becomes an argument,
and what is no longer used goes. Whether the rest is well typed is for the reader to say.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from verify.campaign.retyping import Retyping, fitted
from verify.ir.cutting import cut_out
from verify.ir.editing import Copier, edited
from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import TARGET_ENV, Block, Function, Module, Operation, Placed, Region, Value
from verify.rewriters.program import Program


@dataclass(frozen=True)
class Edit:
    """`ops` and `values` say what takes the place of each. `dropped` are arguments.

    `only` is a new body, with the values that it returns. An environment of "" is none.
    """

    ops: Mapping[Operation, tuple[Operation, ...]] = field(default_factory=dict)
    values: Mapping[Value, Value] = field(default_factory=dict)
    dropped: frozenset[Value] = frozenset()
    retypings: tuple[Retyping, ...] = ()
    environment: str | None = None
    is_bare: bool = False  # Without the function's attributes.
    only: tuple[tuple[Operation, ...], tuple[Value, ...]] | None = None

    def __or__(self, other: "Edit") -> "Edit":
        """Where they disagree, this one counts."""
        return Edit(
            {**other.ops, **self.ops},
            {**other.values, **self.values},
            self.dropped | other.dropped,
            self.retypings + other.retypings,
            other.environment if self.environment is None else self.environment,
            self.is_bare or other.is_bare,
        )


def is_entry(placed: Placed) -> bool:
    """Whether it is launched and not called, and so returns nothing."""
    return placed.function.kind == "gpu.func" or bool(placed.declarations())


def idle_parts(placed: Placed) -> frozenset[Operation | Value]:
    """The dead ops and the unused arguments. A crash may need them, so they go only when asked."""
    function = placed.function
    live = needed_ops(function, lambda op: has_effect(op, placed))
    used = {value for op in function.walk() for value in op.uses}
    return frozenset({*function.walk()} - live) | ({*function.arguments} - used)


def applied(edit: Edit, program: Program, idle: frozenset[Operation | Value]) -> Program:
    placed = program.placed
    function = replace(placed.function, verbatim=None)
    if edit.is_bare:
        function = replace(function, attributes={})
    if edit.only:
        placed, function = _with_body(program, function, *edit.only)
        idle = frozenset()
    copy = _Copy(edit, program)
    function = copy.function(function)
    kept = set(map(copy.of, idle - edit.dropped))
    live = needed_ops(function, lambda op: op in kept or has_effect(op, placed))
    function = _closed(edited(function, {op: () for op in function.walk() if op not in live}), kept)
    smaller = replace(program, placed=cut_out(placed, function))
    if edit.environment is None:
        return smaller
    top, *inner = smaller.placed.modules
    others = {name: value for name, value in top.attributes.items() if name != TARGET_ENV}
    bare = replace(smaller, placed=Placed(function, (replace(top, attributes=others), *inner)))
    return bare.moved_to(edit.environment) if edit.environment else bare


def _with_body(
    program: Program, function: Function, ops: tuple[Operation, ...], returned: tuple[Value, ...]
) -> tuple[Placed, Function]:
    placed = program.placed
    if function.kind == "gpu.func" and not returned:
        end = "gpu.return"
    elif function.kind == "spirv.func" and len(returned) <= 1 - is_entry(placed):
        end = "spirv.ReturnValue" if returned else "spirv.Return"
    else:
        end = "func.return"
        if function.kind != "func.func":
            function = replace(function, kind="func.func", attributes={}, workgroup=(), private=())
            placed = Placed(function, (Module((function,), placed.modules[0].attributes),))
    return placed, function.with_ops((*ops, program.table.create(end, returned, ())))


def _closed(function: Function, kept: set[Operation | Value]) -> Function:
    """With the signature that its body needs, and plain names, so that like programs read alike."""
    defined = set(function.values())
    used = dict.fromkeys(value for op in function.walk() for value in op.uses)
    stay = [each for each in function.arguments if each in used or each in kept]
    arguments = [*stay, *(value for value in used if value not in defined)]
    attributes = dict(function.attributes)
    if isinstance(written := attributes.pop("arg_attrs", None), tuple):
        own = dict(zip(function.arguments, written, strict=False))
        attributes["arg_attrs"] = tuple(own.get(each, {}) for each in arguments)
    else:
        arguments = list(dict.fromkeys([*(each for each in used if each in arguments), *stay]))
    workgroup, private = (
        tuple(filter(used.__contains__, memory))
        for memory in (function.workgroup, function.private)
    )
    function = replace(function, workgroup=workgroup, private=private)
    names = {value: Value(value.type) for value in defined}
    names |= {value: Value(value.type, f"arg{number}") for number, value in enumerate(arguments)}
    return replace(edited(function, values=names, arguments=arguments), attributes=attributes)


class _Copy(Copier):
    """What takes the place of an op is edited in turn, and a value gives way only in its uses."""

    def __init__(self, edit: Edit, program: Program) -> None:
        super().__init__(edit.ops, edit.values)
        self._retypings, self._table = edit.retypings, program.table
        self._retyped: dict[Value, Value] = {}
        self._copies: dict[Operation, Operation] = {}

    def of(self, part: Operation | Value) -> Operation | Value:
        """What it has become."""
        return self._value(part) if isinstance(part, Value) else self._copies.get(part, part)

    def region(self, region: Region) -> Region:
        return _reachable(super().region(region))

    def each(self, ops: Sequence[Operation]) -> tuple[Operation, ...]:
        copies: list[Operation] = []
        for op in ops:
            copies += self.each(self.ops[op]) if op in self.ops else [self.op(op)]
        return tuple(copies)

    def op(self, op: Operation) -> Operation:
        copy = super().op(op)
        self._copies[op] = fitted(copy, self._retypings, self._table) if self._retypings else copy
        return self._copies[op]

    def defined(self, values: Sequence[Value]) -> tuple[Value, ...]:
        return tuple(map(self._value, values))

    def used(self, values: Sequence[Value]) -> tuple[Value, ...]:
        return self.defined([self._replacement(value) for value in values])

    def _replacement(self, value: Value) -> Value:
        for _ in self.values:  # Joined edits may go round in a circle.
            if value not in self.values:
                break
            value = self.values[value]
        return value

    def _value(self, value: Value) -> Value:
        if self._retypings and value not in self._retyped:
            type = value.type
            for retyping in self._retypings:
                type = retyping.of(type)
            self._retyped[value] = Value(type)
        return self._retyped.get(value, value)


def _reachable(region: Region) -> Region:
    blocks = region.blocks
    if len(blocks) < 2:
        return region
    found = [0]
    for number in found:
        edges = (edge.block for op in blocks[number].ops for edge in op.successors)
        found += [target for target in dict.fromkeys(edges) if target not in found]
    if len(found) == len(blocks):
        return region
    place = {old: new for new, old in enumerate(sorted(found))}

    def renumbered(op: Operation) -> Operation:
        edges = tuple(edge._replace(block=place[edge.block]) for edge in op.successors)
        return replace(op, successors=edges) if edges else op

    kept = (blocks[number] for number in place)
    return Region(tuple(Block(x.arguments, tuple(map(renumbered, x.ops))) for x in kept))
