"""Types. `str(type)` is the newest spelling."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod


@dataclass(frozen=True, slots=True)
class IntType:
    width: int
    signedness: str = ""  # "", "s" or "u"

    def __str__(self) -> str:
        return f"{self.signedness}i{self.width}"


@dataclass(frozen=True, slots=True)
class IndexType:
    def __str__(self) -> str:
        return "index"


@dataclass(frozen=True, slots=True)
class FloatType:
    name: str
    width: int
    fraction: int  # stored bits of the significand

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class ComplexType:
    element: Type

    def __str__(self) -> str:
        return f"complex<{self.element}>"


@dataclass(frozen=True, slots=True)
class VectorType:
    shape: tuple[int, ...]
    element: Type

    def __str__(self) -> str:
        return f"vector<{'x'.join(map(str, (*self.shape, self.element)))}>"


DYNAMIC = -(2**63)
"""MLIR's mark for a size, offset or position that an operand supplies."""


@dataclass(frozen=True, slots=True)
class TensorType:
    shape: tuple[int, ...]
    element: Type

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.shape

    def __str__(self) -> str:
        sizes = "".join("?x" if size == DYNAMIC else f"{size}x" for size in self.shape)
        return f"tensor<{sizes}{self.element}>"


@dataclass(frozen=True, slots=True)
class ArrayType:
    length: int
    element: Type
    stride: int = 0

    def __str__(self) -> str:
        stride = f", stride={self.stride}" if self.stride else ""
        return f"!spirv.array<{self.length} x {self.element}{stride}>"


@dataclass(frozen=True, slots=True)
class StructType:
    members: tuple[Type, ...]

    def __str__(self) -> str:
        return f"!spirv.struct<({', '.join(map(str, self.members))})>"


@dataclass(frozen=True, slots=True)
class PointerType:
    """A pointer into Function storage. Any other pointer is opaque."""

    element: Type

    def __str__(self) -> str:
        return f"!spirv.ptr<{self.element}, Function>"


@dataclass(frozen=True, slots=True)
class FunctionType:
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.inputs))}) -> {spell_results(self.results)}"


@dataclass(frozen=True, slots=True)
class OpaqueType:
    """A type without a model, and the name under which it is reported."""

    text: str
    kind: str

    def __str__(self) -> str:
        return self.text


Type = (
    IntType
    | IndexType
    | FloatType
    | ComplexType
    | VectorType
    | TensorType
    | ArrayType
    | StructType
    | PointerType
    | FunctionType
    | OpaqueType
)

_SCALARS = (IntType, FloatType, IndexType)
_SHAPED = (VectorType, TensorType)
_WITH_ELEMENT = (ComplexType, VectorType, TensorType, ArrayType, PointerType)

I1, I8, I16, I32, I64 = (IntType(width) for width in (1, 8, 16, 32, 64))
INDEX = IndexType()
F16 = FloatType("f16", 16, 10)
BF16 = FloatType("bf16", 16, 7)
F32 = FloatType("f32", 32, 23)
F64 = FloatType("f64", 64, 52)
UNKNOWN = OpaqueType("<unknown>", "the result of an unknown op")


def spell_results(types: tuple[Type, ...]) -> str:
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        return str(types[0])
    return f"({', '.join(map(str, types))})"


def shape_of(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, _SHAPED) else ()


def element_of(type: Type) -> Type:
    """The element of a vector or tensor. Any other type is its own element."""
    return type.element if isinstance(type, _SHAPED) else type


def with_element(type: Type, element: Type) -> Type:
    return type.__class__(type.shape, element) if isinstance(type, _SHAPED) else element


def nested_types(type: Type) -> Iterator[Type]:
    """The type, and every type inside it."""
    yield type
    if isinstance(type, StructType):
        for member in type.members:
            yield from nested_types(member)
    elif isinstance(type, _WITH_ELEMENT):
        yield from nested_types(type.element)


def opaque_part(type: Type) -> OpaqueType | None:
    while isinstance(type, _WITH_ELEMENT):
        type = type.element
    if isinstance(type, StructType):
        return next(filter(None, map(opaque_part, type.members)), None)
    return type if isinstance(type, OpaqueType) else None


def lane_count(type: Type) -> int:
    """How many scalars a value of a static type holds."""
    if isinstance(type, _SCALARS):  # Class patterns are slow, and this is asked all the time.
        return 1
    if isinstance(type, _SHAPED):
        return prod(type.shape) * lane_count(type.element)
    if isinstance(type, ArrayType):
        return type.length * lane_count(type.element)
    if isinstance(type, StructType):
        return sum(map(lane_count, type.members))
    return 2 if isinstance(type, ComplexType) else 1


def lane_types(type: Type) -> tuple[Type, ...]:
    """The type of each scalar in a value of a static type, in row-major order."""
    if isinstance(type, _SHAPED):
        return lane_types(type.element) * prod(type.shape)
    if isinstance(type, ArrayType):
        return lane_types(type.element) * type.length
    if isinstance(type, StructType):
        return tuple(lane for member in type.members for lane in lane_types(member))
    return (type.element, type.element) if isinstance(type, ComplexType) else (type,)
