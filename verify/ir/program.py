"""Modules, functions, operations and their SSA values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from verify.ir.attributes import Attribute, Opaque
from verify.ir.errors import ReadError
from verify.ir.text.symbols import symbol_defined
from verify.ir.types import Type

TARGET_ENV = "spirv.target_env"
_SCRIPT = "transform.with_named_sequence"


@dataclass(frozen=True, slots=True, eq=False)
class Value:
    """An SSA value. The printer makes up a name where it is empty or taken."""

    type: Type
    name: str = ""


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

    def __getitem__(self, attribute: str) -> Any:
        return self.attributes[attribute]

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
class Function:
    """A function of one block, whose last op is its terminator. An external one has no ops.

    When the ops cannot say all that the text did, `verbatim` keeps the text for the printer.
    """

    name: str
    arguments: tuple[Value, ...]
    result_types: tuple[Type, ...]
    body: tuple[Operation, ...]
    kind: str = "func.func"  # or spirv.func, or gpu.func
    visibility: str = ""
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    verbatim: str | None = None
    error: ReadError | None = None
    span: tuple[int, int] = (0, 0)  # Where it stands in the text that it was read from.

    @property
    def is_external(self) -> bool:
        return not self.body and self.error is None

    @property
    def returned(self) -> tuple[Value, ...]:
        return self.body[-1].operands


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
            for op in function.body:
                callee = self.sibling(op["callee"]) if "callee" in op.attributes else None
                if callee and callee.function.name not in names:
                    names.add(callee.function.name)
                    functions.append(callee.function)
        return functions
