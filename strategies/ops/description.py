"""How an op is described: the types that it takes, and a function that builds it on one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from strategies.draft import Draft
from strategies.environments import capabilities
from strategies.listing import Operand, listed
from strategies.scope import Accepts, has_type
from strategies.types import DYNAMIC, Type, is_plain, is_sized, is_storable, width

Build = Callable[[Draft, Operand], Operand]
Suits = Callable[[str], bool]

_NEEDS = {"spirv.GL": "Shader", "spirv.CL": "Kernel", "spirv.IsNormal": "Kernel"}
INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_ORDERINGS = ("eq", "gt", "ge", "lt", "le", "ne")
FLOAT_PREDICATES = (*(o + p for o in "ou" for p in _ORDERINGS), "ord", "uno", "false", "true")


@dataclass(frozen=True, eq=False)
class Description:
    name: str
    family: str
    """Ops of a family look through each other when they fold, so swarms keep them together."""
    accepts: Accepts
    build: Build
    role: str = ""
    """Tells apart the descriptions of one op, by the operand that the chain enters through."""
    swept: bool = True
    starts: bool = False
    """The op has no operand to chain on, and takes only the type of the value that it is given."""
    since: int = 0
    """The first version of MLIR that has it."""
    on_request: bool = False
    """It is no plain op on values, so a user's rewriter gets it only by asking."""

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.role

    @cached_property
    def spirv(self) -> bool:
        return self.name.startswith("spirv.")

    def exists_on(self, environment: str) -> bool:
        needs = _NEEDS.get(self.name[:8]) or _NEEDS.get(self.name)
        return needs is None or needs in capabilities(environment)

    def takes(self, b: Draft, type: Type) -> bool:
        if not self.accepts(type) or self.since > b.scope.version:
            return False
        if self.spirv:
            return self.exists_on(b.environment) and has_type(b.environment, type)
        return type.kind != "memref" or is_storable(type.element)

    def on(self, b: Draft, x: Operand) -> Operand:
        b.begin(self.name)
        result = self.build(b, x)
        if result.type == x.type and x.name in b.sizes:  # Mostly it is `x` with other elements.
            b.sizes.setdefault(result.name, b.sizes[x.name])
        return result


class Family:
    def __init__(self, name: str, prefix: str, *, on_request: bool = False) -> None:
        self.name, self._prefix, self._on_request = name, prefix, on_request
        self.descriptions: list[Description] = []

    def op(
        self,
        names: str,
        accepts: Accepts,
        role: str = "",
        *,
        swept: bool = True,
        starts: bool = False,
        since: int = 0,
    ) -> Callable[[Build], Build]:
        """Describe each op in `names`, which are separated by spaces."""

        def register(build: Build) -> Build:
            traits = role, swept, starts, since, self._on_request
            self.descriptions += [
                Description(self._prefix + name, self.name, accepts, build, *traits)
                for name in names.split()
            ]
            return build

        return register


def scalars(suits: Suits = is_plain) -> Accepts:
    return lambda type: type.kind == "scalar" and suits(type.element)


def vectors(suits: Suits = is_plain, *, least: int = 0, most: int = 4) -> Accepts:
    """Vectors with a rank between `least` and `most`."""
    return lambda type: type.kind == "vector" and least <= type.rank <= most and suits(type.element)


def lanes(suits: Suits = is_plain) -> Accepts:
    """What an elementwise op takes."""

    def accepts(type: Type) -> bool:
        shaped = type.kind in ("scalar", "vector", "tensor") and DYNAMIC not in type.dims
        return shaped and is_plain(type.element) and suits(type.element)

    return accepts


def properties(b: Draft, text: str) -> str:
    """Those that newer versions write without braces."""
    return text if b.scope.version > 22 else f"{{{text}}}"


def no_flags(b: Draft) -> str:
    return ""


def fastmath(b: Draft, since: int = 16) -> str:
    flags = ("nnan", "ninf", "nsz", "nnan,ninf", "reassoc,contract", "arcp,afn", "fast")
    return b.flag("fastmath", [f"fastmath<{flag}>" for flag in flags], since=since)


def same_type(count: int, flags: Callable[[Draft], str] = no_flags) -> Build:
    return lambda b, x: b.emit(f"{listed(b.operands(x, count))}{flags(b)} : {x.type}", x.type)


def with_right(names: tuple[str, ...], flags: Callable[[Draft], str] = no_flags) -> Build:
    """A binary op whose right operand, if constant, is among `names`."""

    def build(b: Draft, x: Operand) -> Operand:
        if b.pick("place", (0, 1), rare=5, swept=False):
            return b.emit(f"{b.operand(x.type)}, {x}{flags(b)} : {x.type}", x.type)
        return b.emit(f"{x}, {b.operand(x.type, names)}{flags(b)} : {x.type}", x.type)

    return build


def cast(allowed: Callable[[str, str], bool], flags: Callable[[Draft], str] = no_flags) -> Build:
    def build(b: Draft, x: Operand) -> Operand:
        result = b.element(lambda element: allowed(x.type.element, element), x.type)
        return b.emit(f"{x}{flags(b)} : {x.type} to {result}", result)

    return build


def has_the_same_bits(source: str, result: str) -> bool:
    return is_sized(result) and width(source) == width(result) and result != source


def test(count: int, flags: Callable[[Draft], str] = no_flags) -> Build:
    """An op that answers with an i1 for each lane."""
    return lambda b, x: b.emit(
        f"{listed(b.operands(x, count))}{flags(b)} : {x.type}", x.type.of("i1")
    )


def constant(b: Draft, x: Operand) -> Operand:
    return b.constant(x.type)


def undefined(b: Draft, x: Operand) -> Operand:
    return b.emit(f": {x.type}", x.type)
