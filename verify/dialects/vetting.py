"""Holding a user's op to its declaration, so that a mistake in it is an error and no verdict."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from inspect import unwrap
from traceback import walk_tb
from typing import Any

from verify.dialects.vetting_forms import template_fault
from verify.dialects.vetting_values import results_fault, scalars_fault, value_fault
from verify.faults import DialectError, users_place
from verify.ir.errors import IllTyped, ReadError, Unspellable, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.custom import GENERIC
from verify.ir.text.syntax import Attr, Custom, Spelling
from verify.ir.traits import Trait
from verify.ir.types import TensorType, Type
from verify.semantics import interpreter
from verify.semantics.budget import Exhausted
from verify.semantics.control import PathEnded
from verify.semantics.definition import Dialect, Meaning, OpDef, lifted, rule_of
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor

_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[\w$]+)+", re.ASCII)
_ANSWERS = (IllTyped, Unsupported, Unspellable, ReadError, PathEnded, Exhausted, DialectError)
_HOOKS = ("infer", "segments", "linking")


def vetted(dialect: Dialect, module: str) -> Dialect:
    """Raises `DialectError`, now for an op's form and later for what its functions do."""
    ops = [_Vet(op, module).checked() for op in dialect.ops]
    launches: list[Any] = [
        partial(_called, _defined_at(describe, module), "a launch", describe)
        for describe in dialect.launches
    ]
    return replace(dialect, ops=ops, launches=launches)


def _called(place: str, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (*_ANSWERS, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        files = (frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__))
        if interpreter.__file__ in files:  # An op of ours, in a region of the user's op.
            raise
        cause = f"{what} raised {type(error).__name__}: {error}".removesuffix(": ")
        raise DialectError(f"{users_place(error) or place}: {cause}") from None


def place_of(op: OpDef, module: str) -> str:
    return _defined_at(rule_of(op.meaning) or op.meaning, module)


def _defined_at(function: Any, module: str) -> str:
    code = getattr(unwrap(function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else module


@dataclass(frozen=True)
class _Vet:
    op: OpDef
    module: str

    @cached_property
    def place(self) -> str:
        return place_of(self.op, self.module)

    def mistake(self, cause: str) -> DialectError:
        return DialectError(f"{self.place}: {self.op.name}: {cause}")

    def refuse(self, fault: str | None) -> None:
        if fault:
            raise self.mistake(fault)

    def call(self, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
        return _called(self.place, f"{self.op.name}: its {what}", function, *arguments)

    def checked(self) -> OpDef:
        op = self.op
        if not (isinstance(op.name, str) and _NAME.fullmatch(op.name)):
            raise self.mistake("a name is a dialect and a word, such as 'acme.add'")
        if not (callable(op.typing) and callable(op.meaning)):
            raise self.mistake("its typing rule and its meaning must be functions")
        if not all(isinstance(count, int | range) for count in (op.operands, op.results)):
            raise self.mistake("its operands and results must each be a number or a range")
        if not (
            isinstance(op.attributes, tuple) and all(isinstance(x, Attr) for x in op.attributes)
        ):
            raise self.mistake("its attributes must be a tuple, such as (Count('n'),)")
        for spelling in op.spellings:
            self.refuse(template_fault(op, spelling))
        hooks: dict[str, Any] = {
            name: partial(self.call, f"`{name}`", hook)
            for name in _HOOKS
            if (hook := getattr(op, name))
        }
        if op.infer:
            hooks["infer"] = partial(self.call, "`infer`", self.inferred)
        return replace(
            op,
            typing=self.typing,
            meaning=partial(self.meaning, self._lifted()),
            spellings=tuple(map(self._spelling, op.spellings)),
            attributes=tuple(map(self._attribute, op.attributes)),
            **hooks,
        )

    def _spelling(self, spelling: Spelling) -> Spelling:
        custom = spelling.template
        if not isinstance(custom, Custom) or custom is GENERIC:
            return spelling
        read = partial(self.call, "reader", custom.read)
        return replace(spelling, template=Custom(read, partial(self.call, "writer", custom.write)))

    def _attribute(self, attr: Attr) -> Attr:
        if type(attr).__module__.startswith("verify."):
            return attr
        call = partial(self.call, f"attribute '{attr.name}'")
        return _UsersAttr(attr.name, attr.default, attr.keys, attr.since, attr, call)

    def typing(self, op: Operation) -> None:
        answer = self.call("typing rule", self.op.typing, op)
        require(answer is None or answer, "breaks its typing rule")

    def inferred(self, op: Operation) -> list[Type]:
        assert self.op.infer
        types = self.op.infer(op)
        if not (isinstance(types, list | tuple) and all(isinstance(x, Type) for x in types)):
            raise self.mistake(f"its `infer` must give a list of types, not {types!r}")
        return list(types)

    def _lifted(self) -> Meaning:
        if not (rule := rule_of(self.op.meaning)):
            return self.op.meaning

        def checked_rule(m: Machine, *operands: Any) -> Any:
            outcome = self.call("rule", rule, m, *operands)
            self.refuse(scalars_fault(m, outcome))
            return outcome

        return partial(lifted, checked_rule)

    def meaning(self, meaning: Meaning, m: Machine, *operands: Any) -> Any:
        op, stores = m.op, len(m.record.stores)
        outcome = self.call("meaning", meaning, m, *operands)
        if op.is_terminator:
            return outcome
        if Trait.PURE in op.traits and not op.regions and len(m.record.stores) > stores:
            raise self.mistake("it is declared PURE, but its meaning writes to memory")
        results = outcome if isinstance(outcome, list) else [] if outcome is None else [outcome]
        self.refuse(results_fault(m, op, results))
        types = (result.type for result in op.results)
        return [self._watched(m, *each) for each in zip(results, types, strict=True)]

    def _watched(self, m: Machine, value: Any, type: Type) -> Any:
        """A tensor's elements are computed only when they are read."""
        if not isinstance(type, TensorType):
            return value

        def at(index: Index) -> Lanes:
            element: Lanes = self.call("meaning", value.at, index)
            self.refuse(value_fault(m, element, type.element))
            return element

        return Tensor.of(value.sizes, at)


@dataclass(frozen=True)
class _UsersAttr(Attr):
    own: Any = None
    call: Any = None

    def decode(self, written: Any) -> Any:
        return self.call(self.own.decode, written)

    def encode(self, value: Any, version: int) -> Any:
        return self.call(self.own.encode, value, version)

    def read(self, reader: Any, take_operand: Callable[[], None]) -> Any:
        return self.call(self.own.read, reader, take_operand)

    def write(self, value: Any, version: int, operands: Iterator[str]) -> Any:
        return self.call(self.own.write, value, version, operands)
