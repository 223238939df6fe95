"""A function under construction, as an op's description sees it."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from strategies.choices import Chooser, Unfit
from strategies.environments import target_env
from strategies.literals import IDENTITIES, literal, typed
from strategies.scope import Scope, has_shape
from strategies.types import DYNAMIC, INDEX, Dims, Shape, Type, is_complex, is_plain, vector

T = TypeVar("T")

MAX_LANES = 64
_VALUE = re.compile(r"%\d+")


class Operand(NamedTuple):
    name: str
    type: Type

    def __str__(self) -> str:
        return self.name


class Line(NamedTuple):
    op: str
    text: str
    defines: tuple[str, ...]
    """The line is live when one of these values is."""
    helper: str = ""
    """A function that the line calls."""


class Listing(NamedTuple):
    text: str
    ops: tuple[str, ...]
    types: tuple[Type, ...]


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


class Draft:
    chooser: Chooser
    op: str
    spirv: bool

    def __init__(self, scope: Scope, target: str) -> None:
        self.scope, self.target = scope, target
        self.lines: list[Line] = []
        self.values: list[Operand] = []
        self.spare: Operand | None = None
        """A result that dies unless an op takes it as a further operand."""
        self._operands = 0

    def begin(self, op: str, chooser: Chooser) -> None:
        self.op, self.chooser, self.spirv = op, chooser, op.startswith("spirv.")
        self._operands = 0

    def pick(self, label: str, options: Sequence[T], *, rare: int = 0, swept: bool = True) -> T:
        return self.chooser.pick(label, options, rare=rare, swept=swept)

    def chance(self, label: str, one_in: int = 2, *, since: int = 0) -> bool:
        return self.scope.version >= since and self.pick(label, (False, True), rare=one_in)

    def flag(self, label: str, spellings: Sequence[str], *, since: int = 0) -> str:
        """Mostly nothing: a flag adds poison or freedom, which hides differences."""
        if self.scope.version < since:
            return ""
        chosen = self.pick(label, ("", *spellings), rare=7)
        return chosen and f" {chosen}"

    def _stock(self, options: Callable[[Scope], list[T]]) -> list[T]:
        scope = self.scope
        while not (found := options(scope)) and scope.wider:
            scope = scope.wider
        return found

    def _admits(self, type: Type) -> bool:
        return self.scope.admits(type, self.target, spirv=self.spirv)

    def element(self, suits: Callable[[str], bool], like: Type) -> Type:
        """`like` with another element, often one seen before, so that casts go there and back."""

        def usable(elements: Iterable[str]) -> list[str]:
            return [e for e in elements if is_plain(e) and suits(e) and self._admits(like.of(e))]

        stock = self._stock(lambda scope: usable(scope.elements))
        seen = [value.type.element for value in self.values if value.type.element in stock]
        return like.of(self.pick("element", stock + seen * (len(stock) // 3)))

    def shape(self, suits: Callable[[Shape], bool], element: str) -> Type:
        stock = self._stock(
            lambda scope: [*filter(suits, scope.admitted(element, self.target, spirv=self.spirv))]
        )
        return self.pick("shape", stock).of(element)

    def length(self, label: str, options: Sequence[int]) -> int:
        """A number of lanes."""
        if self.scope.lowerable or self.spirv:
            options = [n for n in options if has_shape(self.target, vector(n))]
        return self.pick(label, [n for n in options if n > 1] if self.spirv else options)

    def leading(self, most: int, *, least: int = 0) -> Dims:
        """Further dimensions to put before a vector's own."""
        counts = range(least, (least if self.scope.lowerable else most) + 1)
        return tuple(self.pick("dim", (1, 2, 3)) for _ in range(self.pick("new dims", counts)))

    def argument(self, type: Type) -> Operand:
        if type.kind == "vector" and type.lanes > MAX_LANES:
            raise Unfit
        self.values.append(value := Operand(f"%{len(self.values)}", type))
        return value

    def constant(self, type: Type, names: Sequence[str] | None = None) -> Operand:
        names = names or (IDENTITIES if self.scope.identities else None)
        attribute = literal(self.chooser, f"constant {self._operands}", type, names)
        if self.spirv:
            return self.emit(typed(attribute, type), type, op="spirv.Constant")
        if is_complex(type.element):
            return self.emit(typed(attribute, type), type, op="complex.constant")
        if self.op.startswith("index.") and type.element in ("index", "i1"):
            name = "index.constant" if type == INDEX else "index.bool.constant"
            return self.emit(attribute, type, op=name)
        return self.emit(typed(attribute, type), type, op="arith.constant")

    def _sources(self, type: Type, *, eager: bool = False) -> list[str]:
        plain = is_plain(type.element) or (type.kind == "scalar" and is_complex(type.element))
        literal = plain and DYNAMIC not in type.dims and type.kind not in ("array", "struct")
        constants = self.scope.constants if literal else 0
        constants = max(constants, 8) if constants and eager else constants
        return ["argument"] * (16 - constants) + ["constant"] * constants

    def first_operand(self, type: Type, chained: Operand | None) -> Operand:
        """Seldom a constant: conversion folds first, and the op's pattern would never run.

        The choice is made even in a chain, so that cutting the chain moves no later choice.
        """
        sources = ["argument"] if chained else ["argument"] * 8 + self._sources(type)
        if self.pick("first operand", sources, swept=False) == "constant":
            return self.constant(type)
        return chained or self.argument(type)

    def operand(self, type: Type, names: Sequence[str] | None = None) -> Operand:
        """A further operand. `names` are the constants that make sense in its place."""
        self._operands += 1
        earlier = [value for value in reversed(self.values) if value.type == type][:3]
        sources = self._sources(type, eager=names is not None)
        sources += [f"earlier {age}" for age in range(len(earlier)) for _ in range(2)]
        if self.spare in earlier:
            sources += [f"earlier {earlier.index(self.spare)}"] * 48
        if self.scope.poison and not names and type.kind == "vector" and self.scope.version >= 17:
            sources.append("poison")
        source = self.pick(f"operand {self._operands}", sources, swept=False)
        if source == "argument":
            return self.argument(type)
        if source == "constant":
            return self.constant(type, names)
        if source == "poison":
            return self.emit(f": {type}", type, op="spirv.Undef" if self.spirv else "ub.poison")
        return earlier[int(source[-1])]

    def operands(self, x: Operand, count: int) -> list[Operand]:
        """`x` in any place among others of its type."""
        operands = [self.operand(x.type) for _ in range(count - 1)]
        operands.insert(self.pick("place", range(count), swept=False), x)
        return operands

    def position(self, size: int, type: Type = INDEX) -> Operand:
        """An operand that, as a constant, is seldom out of range: then only a crash can show."""
        inside = tuple(map(str, range(max(size, 1))))
        return self.operand(type, (*inside * (1 + 16 // len(inside)), str(size)))

    def results(self, text: str, *types: Type, op: str = "", helper: str = "") -> list[Operand]:
        if not all(map(self._admits, types)):
            raise Unfit
        values = [self.argument(type) for type in types]
        names, op = tuple(value.name for value in values), op or self.op
        self.lines.append(Line(op, f"{', '.join(names)} = {op} {text}", names, helper))
        return values

    def emit(self, text: str, type: Type, *, op: str = "") -> Operand:
        """Add the op; `text` is what follows its name."""
        return self.results(text, type, op=op)[0]

    def emit_several(self, text: str, *types: Type) -> Operand:
        """Add an op with several results, of which the chain follows one."""
        return self.results(text, *types)[self.pick("result", range(len(types)))]

    def write(self, variable: Operand, op: str, text: str) -> None:
        """Add an op without a result, which matters as long as the variable does."""
        self.lines.append(Line(op, f"{op} {text}", (variable.name,)))

    def finish(self, result: Operand) -> Listing:
        """The ops that feed the result, with values named in the order of their first use."""
        live, lines = {result.name}, []
        for line in reversed(self.lines):
            if not live.isdisjoint(line.defines):
                live.update(_VALUE.findall(line.text))
                lines.append(line)
        lines.reverse()
        body = "".join(f"    {line.text}\n" for line in lines) + f"    return {result}"
        defined = {name for line in lines for name in line.defines}
        used = [self.values[int(name[1:])] for name in dict.fromkeys(_VALUE.findall(body))]
        arguments = [value for value in used if value.name not in defined]
        names = {value.name: f"%arg{n}" for n, value in enumerate(arguments)}
        names |= {v.name: f"%{n}" for n, v in enumerate(v for v in used if v.name in defined)}
        signature = ", ".join(f"{names[value.name]}: {value.type}" for value in arguments)
        text = (
            f"module attributes {{spirv.target_env = {target_env(self.target)}}} {{\n"
            f"  func.func @f({signature}) -> {result.type} {{\n"
            f"{_VALUE.sub(lambda match: names[match[0]], body)} : {result.type}\n"
            f"  }}\n{''.join(line.helper for line in lines)}}}\n"
        )
        return Listing(text, tuple(line.op for line in lines), tuple(v.type for v in used))
