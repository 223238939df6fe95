"""Types. `str(type)` is the newest spelling.

The common ones are interned. A memref cannot be, since equal layouts may be spelled differently.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import prod

from verify.ir.layouts import DYNAMIC as DYNAMIC
from verify.ir.layouts import Strided, row_major, spell_size
from verify.records import frozen, interned

_WORKGROUP_SPACES = ("3", "#gpu.address_space<workgroup>", "#spirv.storage_class<Workgroup>")


@interned
class IntType:
    width: int
    signedness: str = ""  # "", "s" or "u"

    def __str__(self) -> str:
        return f"{self.signedness}i{self.width}"


@interned
class IndexType:
    def __str__(self) -> str:
        return "index"


@interned
class FloatType:
    name: str
    width: int
    fraction: int  # stored bits of the significand

    def __str__(self) -> str:
        return self.name


@interned
class ComplexType:
    element: Type

    def __str__(self) -> str:
        return f"complex<{self.element}>"


@interned
class VectorType:
    shape: tuple[int, ...]
    element: Type
    scalable: tuple[int, ...] = ()  # The axes whose sizes are times `vscale`, in order.

    def __str__(self) -> str:
        sizes = (
            f"[{n}]x" if axis in self.scalable else f"{n}x" for axis, n in enumerate(self.shape)
        )
        return f"vector<{''.join(sizes)}{self.element}>"


@interned
class TensorType:
    shape: tuple[int, ...]
    element: Type

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.shape

    def __str__(self) -> str:
        return f"tensor<{_spell_shape(self.shape)}{self.element}>"


@frozen(slots=True)
class MemRefType:
    """Without a `layout` it is contiguous, in row-major order. `space` is an attribute's text."""

    shape: tuple[int, ...]
    element: Type
    layout: Strided | None = None
    space: str = ""

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.shape

    @property
    def offset(self) -> int:
        return self.layout.offset if self.layout else 0

    @property
    def strides(self) -> tuple[int, ...]:
        return self.layout.strides if self.layout else row_major(self.shape)

    @property
    def is_workgroup(self) -> bool:
        return self.space.partition(" : ")[0] in _WORKGROUP_SPACES

    def __str__(self) -> str:
        more = "".join(f", {part}" for part in (self.layout, self.space) if part)
        return f"memref<{_spell_shape(self.shape)}{self.element}{more}>"


def _spell_shape(shape: tuple[int, ...]) -> str:
    return "".join(f"{spell_size(size)}x" for size in shape)


@interned
class ArrayType:
    length: int
    element: Type
    stride: int = 0

    def __str__(self) -> str:
        stride = f", stride={self.stride}" if self.stride else ""
        return f"!spirv.array<{self.length} x {self.element}{stride}>"


@frozen(slots=True)
class RuntimeArrayType:
    element: Type
    stride: int = 0

    def __str__(self) -> str:
        stride = f", stride={self.stride}" if self.stride else ""
        return f"!spirv.rtarray<{self.element}{stride}>"


@frozen(slots=True)
class StructType:
    """`offsets`, in bytes, and `member_decorations` are empty, or have an entry for each member."""

    members: tuple[Type, ...]
    offsets: tuple[int, ...] = ()
    member_decorations: tuple[tuple[str, ...], ...] = ()
    decorations: tuple[str, ...] = ()
    name: str = ""

    def __str__(self) -> str:
        members = ", ".join(map(self._spell_member, range(len(self.members))))
        parts = filter(None, (self.name, f"({members})", *self.decorations))
        return f"!spirv.struct<{', '.join(parts)}>"

    def _spell_member(self, number: int) -> str:
        notes = [str(self.offsets[number])] if self.offsets else []
        notes += self.member_decorations[number] if self.member_decorations else ()
        return str(self.members[number]) + (f" [{', '.join(notes)}]" if notes else "")


@frozen(slots=True)
class PointerType:
    element: Type
    storage: str = "Function"

    def __str__(self) -> str:
        return f"!spirv.ptr<{self.element}, {self.storage}>"


@frozen(slots=True)
class FunctionType:
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.inputs))}) -> {spell_results(self.results)}"


@frozen(slots=True)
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
    | MemRefType
    | ArrayType
    | RuntimeArrayType
    | StructType
    | PointerType
    | FunctionType
    | OpaqueType
)

Shaped = VectorType | TensorType | MemRefType

_SCALARS = (IntType, FloatType, IndexType)
_SHAPED = (VectorType, TensorType)
_WITH_ELEMENT = (
    ComplexType,
    VectorType,
    TensorType,
    MemRefType,
    ArrayType,
    RuntimeArrayType,
    PointerType,
)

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
    return replace(type, element=element) if isinstance(type, _SHAPED) else element


def nested_types(type: Type) -> Iterator[Type]:
    """The type, and every type inside it."""
    yield type
    if isinstance(type, StructType):
        for member in type.members:
            yield from nested_types(member)
    elif isinstance(type, _WITH_ELEMENT):
        yield from nested_types(type.element)


@lru_cache(maxsize=4096)
def is_scalable(type: Type) -> bool:
    held = type.element if isinstance(type, TensorType | MemRefType) else type
    return isinstance(held, VectorType) and bool(held.scalable)


@lru_cache(maxsize=4096)
def opaque_part(type: Type) -> OpaqueType | None:
    while isinstance(type, _WITH_ELEMENT):
        type = type.element
    if isinstance(type, StructType):
        return next(filter(None, map(opaque_part, type.members)), None)
    return type if isinstance(type, OpaqueType) else None


@lru_cache(maxsize=4096)
def lane_count(type: Type) -> int:
    """How many scalars a value of a static type holds."""
    if isinstance(type, _SCALARS):
        return 1
    if isinstance(type, VectorType):
        return prod(type.shape)
    if isinstance(type, TensorType):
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
