"""A function under construction, as an op's description sees it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol, TypeVar

from strategies.choices import Chooser, Unfit
from strategies.listing import Line, Operand, listed
from strategies.literals import IDENTITIES, literal, typed
from strategies.scope import Scope, has_shape
from strategies.sheet import Sheet
from strategies.types import DYNAMIC, INDEX, Dims, Shape, Type, is_complex, is_plain, vector

T = TypeVar("T")

_LITERAL_KINDS = ("scalar", "vector", "tensor")


class Buildable(Protocol):
    @property
    def key(self) -> tuple[str, str]: ...

    def takes(self, b: "Draft", type: Type) -> bool: ...

    def on(self, b: "Draft", x: Operand) -> Operand: ...


def is_constant(op: str) -> bool:
    return op.endswith((".constant", ".Constant"))


class Draft(Sheet):
    """`ops` are those that an op may use in its regions, or to produce its further operands."""

    chooser: Chooser

    def __init__(
        self,
        scope: Scope,
        environment: str,
        ops: Sequence[Buildable] = (),
        max_ops: int = 1,
        workgroup: Dims | None = None,
    ) -> None:
        super().__init__(environment, workgroup)
        self.scope, self.ops, self.max_ops = scope, ops, max_ops
        self.before: tuple[Buildable, Operand] | None = None
        """The op before this one, and the operand that the chain entered it through."""
        self._wanted: Type | None = None
        self.begin("")

    def begin(self, op: str) -> None:
        self.op, self.spirv = op, op.startswith("spirv.")
        self._operands, self._effects_before = 0, self.effects

    @property
    def has_room(self) -> bool:
        """For one more op beside that which is being built."""
        return self.size + 2 <= self.max_ops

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

    def note(self, key: object, thing: T) -> T:
        self.notes.append((key, thing))
        return thing

    def recalled(self, key: object) -> Any:
        """Mostly the last thing that was noted under this key, and else None."""
        noted = next((thing for each, thing in reversed(self.notes) if each == key), None)
        return noted if noted and self.pick("again", (False, True, True), swept=False) else None

    def again(self, key: object, make: Callable[[], T]) -> T:
        """Rewrites look for two ops with the same condition, address, range or mask."""
        return self.recalled(key) or self.note(key, make())

    def _stock(self, options: Callable[[Scope], list[T]]) -> list[T]:
        scope = self.scope
        while not (found := options(scope)) and scope.wider:
            scope = scope.wider
        return found

    def _admits(self, type: Type) -> bool:
        return self.scope.admits(type, self.environment, spirv=self.spirv)

    def element(self, suits: Callable[[str], bool], like: Type) -> Type:
        """`like` with another element, often one seen before, so that casts go there and back."""

        def usable(elements: Iterable[str]) -> list[str]:
            return [e for e in elements if is_plain(e) and suits(e) and self._admits(like.of(e))]

        if self._wanted and usable([self._wanted.element]):
            return like.of(self._wanted.element)
        stock = self._stock(lambda scope: usable(scope.elements))
        seen = [value.type.element for value in self.visible if value.type.element in stock]
        return like.of(self.pick("element", stock + seen * (len(stock) // 3)))

    def shape(self, suits: Callable[[Shape], bool], element: str) -> Type:
        if self._wanted and self._wanted.element == element and suits(self._wanted.shape):
            return self._wanted
        stock = self._stock(
            lambda scope: [
                *filter(suits, scope.admitted(element, self.environment, spirv=self.spirv))
            ]
        )
        return self.pick("shape", stock).of(element)

    def length(self, label: str, options: Sequence[int]) -> int:
        """A number of lanes."""
        if self.scope.lowerable or self.spirv:
            options = [n for n in options if has_shape(self.environment, vector(n))]
        return self.pick(label, [n for n in options if n > 1] if self.spirv else options)

    def leading(self, most: int, *, least: int = 0) -> Dims:
        """Further dimensions to put before a vector's own."""
        counts = range(least, (least if self.scope.lowerable else most) + 1)
        return tuple(self.pick("dim", (1, 2, 3)) for _ in range(self.pick("new dims", counts)))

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
        literal = plain and DYNAMIC not in type.dims and type.kind in _LITERAL_KINDS
        constants = self.scope.constants if literal else 0
        constants = max(constants, 8) if constants and eager else constants
        return ["argument"] * (16 - constants) + ["constant"] * constants

    def first_operand(self, type: Type, chained: Operand | None) -> Operand:
        """Seldom a constant: conversion folds first, and the op's pattern would never run.

        The choice is made even in a chain, so that cutting the chain moves no later choice.
        """
        constants = 0 if chained else self._sources(type).count("constant")
        constants = 16 if constants == 16 else min(constants, 3)  # All of them, for a folder.
        sources = ["argument"] * (24 - constants) + ["constant"] * constants
        if self.pick("first operand", sources, swept=False) == "constant":
            return self.constant(type)
        return chained or self.argument(type)

    def operand(self, type: Type, names: Sequence[str] | None = None) -> Operand:
        """A further operand. `names` are the constants that make sense in its place."""
        self._operands += 1
        label = f"operand {self._operands}"
        earlier = [value for value in reversed(self.visible) if value.type == type][:3]
        sources = self._sources(type, eager=names is not None)
        sources += [f"earlier {age}" for age in range(len(earlier)) for _ in range(2)]
        if self.ops and self.has_room and not (names or self._wanted):
            sources += ["produced"] * (self.scope.producers if self.before else 2)
        if self.before and self.before[1] in earlier and not names:
            sources += [f"earlier {earlier.index(self.before[1])}"] * 3
        if self.scope.poison and not names and type.kind == "vector" and self.scope.version >= 17:
            sources.append("poison")
        source = self.pick(label, sources, swept=False)
        if source == "argument":
            return self.argument(type)
        if source == "constant":
            return self.constant(type, names)
        if source == "produced":
            return self.produced(label, type) or self.argument(type)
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

    def attempt(self, place: str, build: Callable[[], Operand]) -> Operand | None:
        """Build something within the op at hand, or leave no trace of it."""
        chooser, mark = self.chooser, self.mark()
        outer = self.op, self.spirv, self._operands, self._effects_before, self._wanted
        outer_place = chooser.place
        chooser.place += f"{place}/"
        try:
            return build()
        except Unfit:
            self.undo(mark)
            return None
        finally:
            self.op, self.spirv, self._operands, self._effects_before, self._wanted = outer
            chooser.place = outer_place

    def one_of(self, ops: list[Buildable]) -> Buildable:
        """The first option is none, so that the simplest program has no further op."""
        key = self.pick("op", [None, *(op.key for op in ops * (1 + 8 // (len(ops) + 1)))])
        if key is None:
            raise Unfit
        return next(op for op in ops if op.key == key)

    def produced(self, place: str, type: Type) -> Operand | None:
        """A further op's result, mostly of the op before: folders look for like producers."""
        starts = [type, type.member, Shape("memref", (8,)).of(type.element)]
        ops = list(self.ops)
        if self.before:
            starts.insert(0, self.before[1].type)
            ops += [self.before[0]] * 3 * len(ops)

        def build() -> Operand:
            fitting = {op: [start for start in starts if op.takes(self, start)] for op in set(ops)}
            op = self.one_of([op for op in ops if fitting[op]])
            start = self.pick("from", fitting[op], rare=4)
            self._wanted = type
            shared = self.before and self.before[1].type == start and self.chance("same operand")
            result = op.on(self, self.before[1] if self.before and shared else self.argument(start))
            if result.type != type:
                raise Unfit
            return result

        return self.attempt(place, build)

    def results(self, text: str, *types: Type, op: str = "", acts: bool = False) -> list[Operand]:
        """Add the op; `text` is what follows its name. It `acts` if it writes to a buffer."""
        if not all(map(self._admits, types)) or (acts and self.regions[-1].pure):
            raise Unfit
        values, op = [self.parameter(type) for type in types], op or self.op
        head = f"{listed(values)} = " if values else ""
        self.effects += acts
        self.size += not is_constant(op)
        if is_constant(op) and self.regions[-1].loops and self._hoists_constants:
            self.regions[0].lines.append(Line(f"{head}{op} {text}", (values[0].name,)))
        else:
            self.verbatim(f"{head}{op} {text}", values, acts=acts)
        return values

    @cached_property
    def _hoists_constants(self) -> bool:
        """As most passes leave them. One in a loop spoils a perfect nest, and is no invariant."""
        return self.pick("hoisted", (False, True, True, True), swept=False)

    def verbatim(self, text: str, defines: Iterable[Operand], *, acts: bool = False) -> None:
        """An op with regions or blocks acts if an op in them does."""
        acts = acts or ("\n" in text and self.effects > self._effects_before)
        self.add(Line(text, tuple(value.name for value in defines), acts))

    def emit(self, text: str, type: Type, *, op: str = "") -> Operand:
        return self.results(text, type, op=op)[0]

    def emit_several(self, text: str, *types: Type) -> Operand:
        """Add an op with several results, of which the chain follows one."""
        return self.results(text, *types)[self.pick("result", range(len(types)))]

    def write(self, buffer: Operand, text: str, *, op: str = "") -> Operand:
        """Add an op without a result that writes to the buffer."""
        self.results(text, op=op, acts=True)
        self.written.add(buffer.name)
        return buffer
