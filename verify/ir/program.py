"""Modules and functions. It also offers the names of `ops`, which they are made of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field, replace
from itertools import chain

from verify.ir.attributes import Attribute, Opaque, Symbol
from verify.ir.errors import ReadError
from verify.ir.ops import SEGMENTS as SEGMENTS
from verify.ir.ops import SYMBOL_NAME as SYMBOL_NAME
from verify.ir.ops import Block as Block
from verify.ir.ops import Operation as Operation
from verify.ir.ops import Region as Region
from verify.ir.ops import Successor as Successor
from verify.ir.ops import Value as Value
from verify.ir.traits import CALL, NO_TRAITS, Traits
from verify.ir.types import Type
from verify.records import cached_property, frozen

TARGET_ENV = "spirv.target_env"
_SCRIPT = "transform.with_named_sequence"


@frozen(eq=False)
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
    workgroup: tuple[Value, ...] = ()  # The memrefs that a gpu.func's workgroup is given,
    private: tuple[Value, ...] = ()  # and each of its invocations.

    @cached_property
    def arguments(self) -> tuple[Value, ...]:
        return self.body.entry.arguments

    @cached_property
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
    def traits(self) -> Traits:
        """Those that any of its ops has."""
        return NO_TRAITS.union(*{op.traits for op in self._ops})

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The symbols that its ops name, other than callees."""
        return tuple(dict.fromkeys([x for op in self._ops if op.attributes for x in op.references]))

    @cached_property
    def callees(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([op["callee"] for op in self._ops if op.traits >= CALL]))

    def values(self) -> Iterator[Value]:
        """Every value that it defines."""
        for block in self.body.blocks:
            yield from block.arguments
        yield from self.workgroup + self.private
        for op in self._ops:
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


@frozen(eq=False)
class Verbatim:
    """An op without a model in a module: its text, its symbol, and all the symbols in it."""

    text: str
    name: str = ""
    symbol: str = ""
    references: tuple[str, ...] = ()


@frozen(eq=False)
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
    def target_env(self) -> str | None:
        env = self.attributes.get(TARGET_ENV)
        return str(env) if isinstance(env, Opaque) else None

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


@frozen(slots=True)
class Placed:
    """A function with the modules around it, outermost first."""

    function: Function
    modules: tuple[Module, ...]

    @property
    def target_env(self) -> str | None:
        """The nearest `#spirv.target_env<…>`, as text."""
        env = self.function.attributes.get(TARGET_ENV)
        if isinstance(env, Opaque):
            return str(env)
        for module in reversed(self.modules):
            if module.target_env:
                return module.target_env
        return None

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
        if self.modules[0].items == (self.function,):
            return []
        name = self.function.name
        found = [op for module in reversed(self.modules) for op in module.naming.get(name, ())]
        return [op for op in found if isinstance(op, Operation)]

    def with_callees(self) -> list[Function]:
        """The function first, then those that it reaches by calls."""
        if not self.function.callees:
            return [self.function]
        functions, names = [self.function], {self.function.name}
        named = self.modules[-1].function_named
        for function in functions:
            for name in function.callees:
                if name not in names and name in named:
                    names.add(name)
                    functions.append(named[name])
        return functions

    def walk(self) -> Iterator[Operation]:
        """The ops of the function and of those that it calls."""
        if not self.function.callees:
            return self.function.walk()
        return chain.from_iterable(map(Function.walk, self.with_callees()))

    def dialects(self) -> frozenset[str]:
        if not self.function.callees:
            return self.function.dialects
        return frozenset([name for function in self.with_callees() for name in function.dialects])
