"""Attributes as they are written. `str(attribute)` is the newest spelling.

An integer attribute, an array and a string are `Constant`, `tuple` and `str`. An op's table
entry decodes these into the plain values that its meaning reads.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from verify.ir.affine import AffineMap, IntegerSet
from verify.ir.layouts import Strided
from verify.ir.types import (
    BF16,
    I1,
    ComplexType,
    FloatType,
    IntType,
    TensorType,
    Type,
    VectorType,
    lane_count,
    lane_types,
)
from verify.records import frozen

_ESCAPED = re.compile(rb'[^ -~]|["\\]')


@frozen(slots=True)
class Constant:
    """A number, or the dense elements of a vector or tensor.

    `lanes` holds unsigned bits in row-major order; an index has 64. A splat holds one element.
    """

    type: Type
    lanes: tuple[int, ...]

    @property
    def signed(self) -> int:
        return to_signed(self.lanes[0], storage_width(self.type))

    def all_lanes(self) -> tuple[int, ...]:
        return self.lanes * (lane_count(self.type) // max(len(self.lanes), 1))

    def __str__(self) -> str:
        if not isinstance(self.type, VectorType | TensorType):
            text = spell_scalar(self.lanes[0], self.type)
            return text if self.type == I1 else f"{text} : {self.type}"
        element = self.type.element
        scalar = lane_types(element)[0]
        items = [spell_scalar(bits, scalar) for bits in self.lanes]
        if isinstance(element, ComplexType):
            items = [f"({x},{y})" for x, y in zip(items[::2], items[1::2], strict=True)]
        if len(set(items)) > 1:
            for size in reversed(self.type.shape):
                rows = range(0, len(items), size)
                items = [f"[{', '.join(items[row : row + size])}]" for row in rows]
        return f"dense<{''.join(items[:1])}> : {self.type}"


@frozen(slots=True)
class Symbol:
    name: str

    def __str__(self) -> str:
        return "@" + spell_name(self.name)


@frozen(slots=True)
class Opaque:
    """Any other attribute: `#vector.kind<add>` has the name `#vector.kind` and the body `add`."""

    name: str
    body: str | None = None
    type: Type | None = None

    def __str__(self) -> str:
        body = "" if self.body is None else f"<{self.body}>"
        return f"{self.name}{body}" + (f" : {self.type}" if self.type else "")


UNIT = Opaque("unit")

Attribute = (
    Constant
    | Symbol
    | Opaque
    | AffineMap
    | IntegerSet
    | Strided
    | str
    | Type
    | tuple["Attribute", ...]
    | Mapping[str, "Attribute"]
)


def symbols_of(value: object) -> list[str]:
    """The names in a `Symbol`, or in tuples of them."""
    if isinstance(value, tuple):
        return [name for item in value if type(item) is not int for name in symbols_of(item)]
    return [value.name] if isinstance(value, Symbol) else []


def storage_width(type: Type) -> int:
    return type.width if isinstance(type, IntType | FloatType) else 64


def to_signed(bits: int, width: int) -> int:
    return bits - (1 << width) if width and bits >> (width - 1) else bits


def float_bits(value: float, type: FloatType) -> int:
    """The bits of `value`, rounded to nearest even."""
    with np.errstate(all="ignore"):
        if type != BF16:
            return int(np.array(value, f"f{type.width // 8}").view(f"u{type.width // 8}"))
        if math.isfinite(value) and value:
            quantum = max(math.frexp(value)[1], -125) - 8
            rounded = np.ldexp(float(round(math.ldexp(value, -quantum))), quantum)
            value = math.copysign(rounded, value)
        return int(np.array(value, "f4").view("u4")) >> 16


def float_value(bits: int, type: FloatType) -> float:
    size, bits = (4, bits << 16) if type == BF16 else (type.width // 8, bits)
    return float(np.array(bits, f"u{size}").view(f"f{size}"))


@lru_cache(maxsize=4096)
def spell_scalar(bits: int, type: Type) -> str:
    if isinstance(type, FloatType):
        value = float_value(bits, type)
        if not math.isfinite(value):
            return f"0x{bits:0{type.width // 4}X}"
        digits = next(n for n in range(1, 18) if float_bits(float(f"{value:.{n}g}"), type) == bits)
        mantissa, e, exponent = repr(float(f"{value:.{digits}g}")).partition("e")
        return f"{mantissa}{'' if '.' in mantissa else '.0'}{e}{exponent}"
    if type == I1:
        return "true" if bits else "false"
    unsigned = isinstance(type, IntType) and type.signedness == "u"
    return str(bits if unsigned else to_signed(bits, storage_width(type)))


def spell_string(text: str) -> str:
    data = text.encode(errors="surrogateescape")
    return '"' + _ESCAPED.sub(lambda found: b"\\%02X" % found[0][0], data).decode() + '"'


@lru_cache(maxsize=1024)
def spell_name(name: str) -> str:
    bare = name.isascii() and name.replace(".", "_").replace("$", "_").isidentifier()
    return name if bare and name[0] not in ".$" else spell_string(name)


def spell(attribute: Attribute) -> str:
    if isinstance(attribute, str):
        return spell_string(attribute)
    if isinstance(attribute, tuple):
        return f"[{', '.join(map(spell, attribute))}]"
    if isinstance(attribute, Mapping):
        return "{" + ", ".join(spell_entry(key, spell(v)) for key, v in attribute.items()) + "}"
    return str(attribute)


def spell_entry(key: str, value: str) -> str:
    return spell_name(key) if value == "unit" else f"{spell_name(key)} = {value}"
