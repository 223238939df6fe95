"""Modules, functions, regions, blocks, operations and their SSA values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from verify.ir.attributes import Attribute, Opaque, Symbol, symbols_of
from verify.ir.errors import IllTyped, ReadError
from verify.ir.traits import NO_TRAITS, Trait, Traits
from verify.ir.types import Type

TARGET_ENV = "spirv.target_env"
SEGMENTS, SYMBOL_NAME = "segments", "sym_name"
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
    def is_return(self) -> bool:
        stays = self.successors or Trait.YIELDS in self.traits or Trait.HALTS in self.traits
        return self.is_terminator and not stays

    @property
    def uses(self) -> tuple[Value, ...]:
        """Its operands, and then what it passes to its successors."""
        return self.operands + tuple(x for each in self.successors for x in each.operands)

    @property
    def groups(self) -> tuple[tuple[Value, ...], ...]:
        """The operands of an op that declares `Segments`."""
        operands = iter(self.operands)
        return tuple(tuple(islice(operands, size)) for size in self[SEGMENTS])

    @property
    def symbol(self) -> str:
        """The name that it defines in its module, if any."""
        name: str = self.attributes.get(SYMBOL_NAME, "")
        return name

    @property
    def references(self) -> list[str]:
        """The symbols that its declared attributes name, other than a callee."""
        return [
            x
            for v in self.attributes.values()
            if isinstance(v, Symbol | tuple)
            for x in symbols_of(v)
        ]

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

    def values(self) -> Iterator[Value]:
        """Those that it defines itself."""
        yield from self.arguments
        for op in self.ops:
            yield from op.results


@dataclass(frozen=True, slots=True, eq=False)
class Region:
    """Blocks, of which the first is entered."""

    blocks: tuple[Block, ...] = ()

    @staticmethod
    def of(arguments: Iterable[Value], ops: Iterable[Operation]) -> Region:
        return Region((Block(tuple(arguments), tuple(ops)),))

    @property
    def entry(self) -> Block:
        if not self.blocks:
            raise IllTyped("has a region without a block")
        return self.blocks[0]

    def walk(self) -> Iterator[Operation]:
        """Every op at any depth, in the order of the text."""
        for block in self.blocks:
            for op in block.ops:
                yield op
                for region in op.regions:
                    yield from region.walk()


@dataclass(frozen=True, eq=False)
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
        return iter(self._ops)

    @cached_property
    def _ops(self) -> tuple[Operation, ...]:
        return tuple(self.body.walk())

    @cached_property
    def types(self) -> frozenset[Type]:
        """Of the values that it defines."""
        return frozenset([value.type for value in self.values()])

    @cached_property
    def dialects(self) -> frozenset[str]:
        return frozenset([op.dialect for op in self._ops])

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The symbols that its ops name, other than callees."""
        return tuple(dict.fromkeys([x for op in self._ops if op.attributes for x in op.references]))

    @cached_property
    def callees(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([op.callee for op in self._ops if op.callee is not None]))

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
class Verbatim:
    """An op without a model in a module: its text, its symbol, and all the symbols in it."""

    text: str
    name: str = ""
    symbol: str = ""
    references: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Module:
    """Functions, inner modules, and other ops such as globals.

    Any op that holds functions is a module. One of an unknown kind is printed from `around`: its
    text before and after its items.
    """

    items: tuple[Item, ...]
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    kind: str = "module"  # or spirv.module, gpu.module, or the name of an unknown op
    name: str = ""
    header: str = ""  # what stands between the name and the attributes: `Logical GLSL450`
    aliases: Mapping[str, str] = field(default_factory=dict)
    around: tuple[str, str] | None = None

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
    def other_named(self) -> Mapping[str, Module | Operation | Verbatim]:
        """The globals and the inner modules, by their symbols."""
        others = (item for item in self.items if not isinstance(item, Function | str))
        return {item.name if isinstance(item, Module) else item.symbol: item for item in others}

    @cached_property
    def position(self) -> Mapping[Item, int]:
        return {item: number for number, item in enumerate(self.items)}

    @cached_property
    def naming(self) -> Mapping[str, list[Operation | Verbatim]]:
        """For each symbol, the ops beside the functions that refer to it."""
        found = defaultdict(list)
        for item in self.items:
            if isinstance(item, Operation | Verbatim):
                for name in dict.fromkeys(item.references):
                    found[name].append(item)
        return dict(found)

    @cached_property
    def scripts(self) -> tuple[Module, ...]:
        """The inner modules that a pass runs: those of the transform dialect."""
        inner = (item for item in self.items if isinstance(item, Module))
        return tuple(m for m in inner if _SCRIPT in m.attributes and not any(m.functions()))


Item = Function | Module | Operation | Verbatim | str
"""What stands in a module. A string is text to print there; the reader gives none."""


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

    def symbol(self, name: str | Symbol) -> Operation:
        """The op that defines a symbol, such as a global. The reader has checked that one does."""
        found = self.modules[-1].other_named[name if isinstance(name, str) else name.name]
        assert isinstance(found, Operation)
        return found

    def declarations(self) -> list[Operation]:
        """The ops around the function that name it, such as its entry point, innermost first."""
        name = self.function.name
        found = (op for module in reversed(self.modules) for op in module.naming.get(name, ()))
        return [op for op in found if isinstance(op, Operation)]

    def with_callees(self) -> list[Function]:
        """The function first, then those that it reaches by calls."""
        functions, names = [self.function], {self.function.name}
        named = self.modules[-1].function_named if self.function.callees else {}
        for function in functions:
            for name in function.callees:
                if name not in names and name in named:
                    names.add(name)
                    functions.append(named[name])
        return functions

    def walk(self) -> Iterator[Operation]:
        """The ops of the function and of those that it calls."""
        for function in self.with_callees():
            yield from function.walk()

    def dialects(self) -> set[str]:
        return {name for function in self.with_callees() for name in function.dialects}
