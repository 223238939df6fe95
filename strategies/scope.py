"""What a program may be made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from strategies.environments import TARGETS, capabilities, has_scalar, target_env
from strategies.types import ELEMENTS, SHAPES, Shape, Type, is_plain, is_storable, vector

DEFAULT_VERSION = 22
Accepts = Callable[[Type], bool]
Choice = tuple[list[str], dict[str, list[Shape]]]


@cache
def has_shape(environment: str, shape: Shape) -> bool:
    """Whether SPIR-V has the shape without unrolling. One lane is a scalar."""
    if shape.kind != "vector":
        return True
    longer = (8, 16) if "Vector16" in capabilities(environment) else ()
    return len(shape.dims) == 1 and shape.dims[0] in (1, 2, 3, 4, *longer)


@cache
def has_type(environment: str, type: Type) -> bool:
    """Whether the environment has this very type, with nothing converted or emulated."""
    if type.kind == "storage":
        return True
    if type.kind in ("array", "struct", "pointer"):
        # MLIR's parser refuses a longer vector inside a SPIR-V type.
        return type.member.lanes <= 4 and (
            type.kind == "pointer" or has_type(environment, type.member)
        )
    if (
        type.kind in ("tensor", "memref", "scalable")
        or type.dims == (1,)
        or not has_shape(environment, type.shape)
    ):
        return False
    return type.element != "bf16" and has_scalar(environment, type.element)


@cache
def is_lowerable(environment: str, type: Type) -> bool:
    """Narrow types can be emulated in 32 bits. Wide ones cannot."""
    if type.kind != "vector" and type.member.kind == "vector":
        return is_lowerable(environment, type.member)
    element = type.element.removeprefix("complex<").removesuffix(">")
    too_wide = element in ("i64", "f64") and not has_scalar(environment, element)
    return has_shape(environment, type.shape) and not too_wide


def _exists(type: Type) -> bool:
    if type.kind == "memref":
        return is_storable(type.element)
    if is_plain(type.element) or type.kind == "tensor":
        return True
    return type.kind not in ("vector", "scalable") and (type.kind == "scalar") != (
        type.member.kind == "vector"
    )


@lru_cache(maxsize=2**15)
def _admits(type: Type, environment: str, spirv: bool, lowerable: bool, version: int) -> bool:
    if spirv:
        return has_type(environment, type)
    if type.kind in ("array", "struct") or (type.shape == vector() and version < 16):
        return False
    return not lowerable or is_lowerable(environment, type)


@cache
def _suits(accepts: Accepts, shape: Shape, element: str) -> bool:
    return accepts(type := shape.of(element)) and _exists(type)


def environment_list(environments: Sequence[str] | str | None) -> tuple[str, ...]:
    chosen = (environments,) if isinstance(environments, str) else tuple(environments or TARGETS)
    for environment in chosen:
        target_env(environment)
    return chosen


@dataclass(frozen=True, eq=False)
class Scope:
    """Repeats in a list are weights. `wider` is asked when nothing here suits an op."""

    elements: Sequence[str] = ELEMENTS
    shapes: Sequence[Shape] = SHAPES
    wider: "Scope | None" = None
    lowerable: bool = False
    """Every result has a type that the environment can hold."""
    version: int = DEFAULT_VERSION
    constants: int = 4
    """How many operands in 16 are constants."""
    producers: int = 6
    """How often, against those 16, a further operand is a further op's result."""
    identities: bool = False
    """Constants are 0, 1 and -1, which folders look for."""
    poison: bool = True
    _suitable: dict[object, Choice] = field(default_factory=dict, init=False)
    _admitted: dict[object, list[Shape]] = field(default_factory=dict, init=False)

    def admits(self, type: Type, environment: str, *, spirv: bool) -> bool:
        return _admits(type, environment, spirv, self.lowerable, self.version)

    def admitted(self, element: str, environment: str, *, spirv: bool) -> list[Shape]:
        """The shapes that it admits with this element."""
        key = element, environment, spirv
        if key not in self._admitted:
            given = environment, spirv, self.lowerable, self.version
            fits = {shape: _admits(shape.of(element), *given) for shape in set(self.shapes)}
            self._admitted[key] = [shape for shape in self.shapes if fits[shape]]
        return self._admitted[key]

    def _shapes_for(
        self, element: str, accepts: Accepts, environment: str, *, spirv: bool
    ) -> list[Shape]:
        shapes = self.admitted(element, environment, spirv=spirv)
        return [shape for shape in shapes if _suits(accepts, shape, element)]

    def types(self, accepts: Accepts, environment: str, *, spirv: bool) -> Choice:
        """The elements that an op can start from, and the shapes for each."""
        key = accepts, environment, spirv
        if key not in self._suitable:
            shapes = {
                element: self._shapes_for(element, accepts, environment, spirv=spirv)
                for element in dict.fromkeys(self.elements)
            }
            self._suitable[key] = [element for element in self.elements if shapes[element]], shapes
        elements, shapes = self._suitable[key]
        if not elements and self.wider:
            return self.wider.types(accepts, environment, spirv=spirv)
        return elements, shapes
