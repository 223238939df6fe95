"""The types of generated values, and the stock that they are chosen from, simplest first."""

import re
from functools import cache
from math import prod
from typing import NamedTuple

Dims = tuple[int, ...]
DYNAMIC = -1

COMMON_ELEMENTS = ("i32", "f32", "index", "i1", "i8", "i16", "i64", "f64", "f16")
RARE_ELEMENTS = ("bf16", "i4", "i2", "i7", "i24", "i33", "i128")
COMPOUND_ELEMENTS = ("complex<f32>", "complex<f64>", "vector<4xf32>", "vector<2xi32>")
ELEMENTS = COMMON_ELEMENTS + RARE_ELEMENTS + COMPOUND_ELEMENTS


def is_signless(element: str) -> bool:
    return element[0] == "i" and element != "index"


def is_integer(element: str) -> bool:
    return element[0] == "i"


def is_float(element: str) -> bool:
    return element[0] in "fb"


def is_plain(element: str) -> bool:
    return "<" not in element


def is_sized(element: str) -> bool:
    return is_plain(element) and element != "index"


def is_complex(element: str) -> bool:
    return element.startswith("complex")


def width(element: str) -> int:
    return 64 if element == "index" else int(element.lstrip("ibf"))


@cache
def is_storable(element: str) -> bool:
    """Whether buffers hold it. Those of odd widths have no agreed layout."""
    scalar = parse(element).element
    return is_plain(scalar) and width(scalar) in (1, 2, 4, 8, 16, 32, 64)


class Placement(NamedTuple):
    """Where a buffer's elements lie. Without strides, they are in row-major order from 0."""

    strides: Dims | None = None
    offset: int = 0
    space: int = 0

    def __str__(self) -> str:
        text = ""
        if self.strides is not None:
            offset = f", offset: {_number(self.offset)}" if self.offset else ""
            text = f", strided<[{', '.join(map(_number, self.strides))}]{offset}>"
        return f"{text}, {self.space}" if self.space else text


def _number(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


class Shape(NamedTuple):
    kind: str
    dims: Dims = ()
    layout: Placement = Placement()

    def __str__(self) -> str:
        if self.kind == "scalar":
            return "scalar"
        return "x".join(map(_number, self.dims)) or "0-D"

    def of(self, element: str) -> "Type":
        return Type(self.kind, self.dims, element, self.layout)


class Type(NamedTuple):
    """`kind` is scalar, vector, scalable, tensor or memref, or SPIR-V's pointer, array or struct.

    A struct has like members. `storage` is a pointer whose `element` ends in its storage class.
    """

    kind: str
    dims: Dims
    element: str
    layout: Placement = Placement()

    def __str__(self) -> str:
        return _spelling(self)

    @property
    def shape(self) -> Shape:
        return Shape(self.kind, self.dims, self.layout)

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def lanes(self) -> int:
        return prod(map(abs, self.dims))

    @property
    def member(self) -> "Type":
        return parse(self.element)

    def of(self, element: str) -> "Type":
        return Type(self.kind, self.dims, element, self.layout)

    def sized(self, *dims: int) -> "Type":
        return Type(self.kind, dims, self.element)

    def part(self, *dims: int) -> "Type":
        """What is left once dimensions are indexed or reduced: with none left, the element."""
        return self.sized(*dims) if dims else self.member


@cache
def _spelling(type: Type) -> str:
    if type.kind == "scalar":
        return type.element
    if type.kind == "pointer":
        return f"!spirv.ptr<{type.element}, Function>"
    if type.kind == "scalable":
        return f"vector<[{type.dims[0]}]x{type.element}>"
    if type.kind == "storage":
        return f"!spirv.ptr<{type.element}>"
    if type.kind == "array":
        return f"!spirv.array<{type.dims[0]} x {type.element}>"
    if type.kind == "struct":
        return f"!spirv.struct<({', '.join([type.element] * type.dims[0])})>"
    return f"{type.kind}<{f'{type.shape}x' if type.dims else ''}{type.element}{type.layout}>"


@cache
def parse(text: str) -> Type:
    shaped = re.fullmatch(r"(vector|tensor)<((?:(?:\d+|\?)x)*)(.+)>", text)
    if not shaped:
        return Type("scalar", (), text)
    dims = tuple(DYNAMIC if size == "?" else int(size) for size in shaped[2].split("x")[:-1])
    return Type(shaped[1], dims, shaped[3])


def vector(*dims: int) -> Shape:
    return Shape("vector", dims)


def tensor(*dims: int) -> Shape:
    return Shape("tensor", dims)


def memref(*dims: int, strides: Dims | None = None, offset: int = 0) -> Shape:
    return Shape("memref", dims, Placement(strides, offset))


def _shapes(kind: str, dims: str) -> tuple[Shape, ...]:
    return tuple(parse(f"{kind}<{sizes}xi1>").shape for sizes in dims.split())


SCALAR = Shape("scalar")
INDEX, BOOL = SCALAR.of("index"), SCALAR.of("i1")

ROWS = tuple(vector(length) for length in range(1, 17))
GRIDS = _shapes(
    "vector",
    "1x1 1x2 2x1 2x2 1x3 3x1 1x4 4x1 2x3 3x2 2x4 4x2 3x3 3x4 4x4 2x5 2x6 2x8 "
    "1x1x1 1x1x2 1x2x1 2x1x1 1x2x2 2x1x2 2x2x1 1x1x4 2x1x3 1x3x2 2x2x2 2x3x2 2x2x4 2x3x4 "
    "1x2x1x2 2x1x2x3",
)
STATIC_TENSORS = _shapes(
    "tensor", "1 2 3 4 5 8 1x1 1x2 2x1 2x2 1x4 2x3 3x4 1x2x1 1x1x3 2x1x3 2x3x2"
)
ODD_TENSORS = (tensor(), *_shapes("tensor", "? ?x2 2x? ?x? 1x?x2"))
AGGREGATES = (*(Shape("array", (size,)) for size in (1, 2, 3, 4)), Shape("struct", (2,)))
BUFFERS = (
    *(memref(size) for size in (4, 8, 1, 2, 3, 5, 6, 12, 16, DYNAMIC)),
    *(memref(*dims) for dims in ((2, 3), (3, 4), (4, 4), (1, 4), (4, 1), (3, 8), (2, 3, 4), ())),
    memref(DYNAMIC, 4),
    memref(4, strides=(2,)),
    memref(6, strides=(1,), offset=3),
    memref(3, strides=(3,), offset=1),
    memref(2, 4, strides=(6, 1), offset=2),
    memref(3, 2, strides=(1, 3)),
)
ODD_BUFFERS = (
    memref(2, DYNAMIC),
    memref(DYNAMIC, DYNAMIC),
    memref(2, 1, 2),
    memref(8, strides=(1,), offset=DYNAMIC),
    memref(4, strides=(DYNAMIC,)),
    memref(3, 4, strides=(DYNAMIC, 1), offset=DYNAMIC),
    memref(2, 3, 2, strides=(DYNAMIC,) * 3, offset=DYNAMIC),
    memref(strides=(), offset=2),
)
SCALABLE = tuple(Shape("scalable", (size,)) for size in (2, 4, 1))
SHAPES = (
    *(SCALAR, *ROWS, vector(), *GRIDS, *STATIC_TENSORS, *ODD_TENSORS, *AGGREGATES),
    *(*BUFFERS, *ODD_BUFFERS, *SCALABLE),
)
