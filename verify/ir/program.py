"""Modules, functions, regions, blocks, operations and their SSA values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from verify.ir.attributes import Attribute, Opaque
from verify.ir.errors import ReadError
from verify.ir.text.symbols import symbol_defined
from verify.ir.traits import NO_TRAITS, Trait, Traits
from verify.ir.types import Type

TARGET_ENV = "spirv.target_env"
_SCRIPT = "transform.with_named_sequence"


@dataclass(frozen=True, slots=True, eq=False)
class Value:
    """An SSA value. The printer makes up a name where it is empty or taken."""

    type: Type
    name: str = ""


class Successor(NamedTuple):
    """Where a branch goes: the number of a block in its region, and that block's arguments."""

    block: int
    operands: tuple[Value, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    """One op, under its newest name.

    `attributes` holds what its table entry declares, decoded; `unread` holds the rest as written.
    `unmodelled` names what kept it from being read: the op itself, or one of its types.
    """

    name: str
    operands: tuple[Value, ...]
    results: tuple[Value, ...]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    unread: Mapping[str, Attribute] = field(default_factory=dict)
    unmodelled: str = ""
    regions: tuple[Region, ...] = ()
    successors: tuple[Successor, ...] = ()
    traits: Traits = NO_TRAITS

    def __getitem__(self, attribute: str) -> Any:
        return self.attributes[attribute]

    @property
    def callee(self) -> str | None:
        return self.attributes["callee"] if Trait.CALL in self.traits else None

    @property
    def is_terminator(self) -> bool:
        return Trait.TERMINATOR in self.traits

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def type(self) -> Type:
        """The type of the first result."""
        return self.results[0].type

    @property
    def operand_types(self) -> tuple[Type, ...]:
        return tuple([operand.type for operand in self.operands])


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """Ops in order. The last is the terminator."""

    arguments: tuple[Value, ...]
    ops: tuple[Operation, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Region:
    """Blocks, of which the first is entered."""

    blocks: tuple[Block, ...] = ()

    @staticmethod
    def of(arguments: Iterable[Value], ops: Iterable[Operation]) -> Region:
        return Region((Block(tuple(arguments), tuple(ops)),))

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def walk(self) -> Iterator[Operation]:
        """Every op at any depth, in the order of the text."""
        for block in self.blocks:
            for op in block.ops:
                yield op
                for region in op.regions:
                    yield from region.walk()


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    """An external function has one block, with its arguments and no ops.

    When the ops cannot say all that the text did, `verbatim` keeps the text for the printer.
    """

    name: str
    body: Region
    result_types: tuple[Type, ...]
    kind: str = "func.func"  # or spirv.func, or gpu.func
    visibility: str = ""
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    verbatim: str | None = None
    error: ReadError | None = None
    span: tuple[int, int] = (0, 0)  # Where it stands in the text that it was read from.

    @property
    def arguments(self) -> tuple[Value, ...]:
        return self.body.entry.arguments

    @property
    def has_body(self) -> bool:
        return bool(self.body.entry.ops)

    @property
    def is_external(self) -> bool:
        return not self.has_body and self.error is None

    def walk(self) -> Iterator[Operation]:
        return self.body.walk()

    def values(self) -> Iterator[Value]:
        """Every value that it defines."""
        for block in self.body.blocks:
            yield from block.arguments
        for op in self.walk():
            yield from op.results
            for region in op.regions:
                for block in region.blocks:
                    yield from block.arguments

    def with_ops(self, ops: Iterable[Operation]) -> Function:
        """With one block of these ops as its body."""
        return replace(self, body=Region.of(self.arguments, ops))

    @property
    def returned(self) -> tuple[Value, ...]:
        return self.body.entry.ops[-1].operands


@dataclass(frozen=True, eq=False)
class Module:
    """Functions, inner modules, and the text of anything else, such as a global."""

    items: tuple[Function | Module | str, ...]
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    kind: str = "module"  # or spirv.module, or gpu.module
    name: str = ""
    header: str = ""  # what stands between the name and the attributes: `Logical GLSL450`
    aliases: Mapping[str, str] = field(default_factory=dict)

    def functions(self, outer: tuple[Module, ...] = ()) -> Iterator[Placed]:
        for item in self.items:
            if isinstance(item, Function):
                yield Placed(item, (*outer, self))
            elif isinstance(item, Module):
                yield from item.functions((*outer, self))

    @cached_property
    def function_named(self) -> Mapping[str, Function]:
        return {item.name: item for item in self.items if isinstance(item, Function)}

    @cached_property
    def other_named(self) -> Mapping[str, Module | str]:
        """The globals and the inner modules, by their symbols."""
        return {
            item.name if isinstance(item, Module) else symbol_defined(item): item
            for item in self.items
            if not isinstance(item, Function)
        }

    @cached_property
    def scripts(self) -> tuple[Module, ...]:
        """The inner modules that a pass runs: those of the transform dialect."""
        inner = (item for item in self.items if isinstance(item, Module))
        return tuple(m for m in inner if _SCRIPT in m.attributes and not any(m.functions()))


@dataclass(frozen=True, slots=True)
class Placed:
    """A function with the modules around it, outermost first."""

    function: Function
    modules: tuple[Module, ...]

    @property
    def target_env(self) -> str | None:
        """The nearest `#spirv.target_env<…>`, as text."""
        owners: tuple[Function | Module, ...] = (self.function, *reversed(self.modules))
        found = (owner.attributes.get(TARGET_ENV) for owner in owners)
        return next((str(env) for env in found if isinstance(env, Opaque)), None)

    def sibling(self, name: str) -> Placed | None:
        function = self.modules[-1].function_named.get(name)
        return Placed(function, self.modules) if function else None

    def with_callees(self) -> list[Function]:
        """The function first, then those that it reaches by calls."""
        functions, names = [self.function], {self.function.name}
        for function in functions:
            for op in function.walk():
                callee = self.sibling(op.callee) if op.callee else None
                if callee and callee.function.name not in names:
                    names.add(callee.function.name)
                    functions.append(callee.function)
        return functions

    def walk(self) -> Iterator[Operation]:
        """The ops of the function and of those that it calls."""
        for function in self.with_callees():
            yield from function.walk()
