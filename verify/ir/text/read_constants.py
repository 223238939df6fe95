"""Reading numbers, and the elements of vectors and tensors."""

import re
from functools import cached_property
from typing import Any

from verify.ir.attributes import (
    Attribute,
    Constant,
    Opaque,
    float_bits,
    spell_name,
    storage_width,
)
from verify.ir.text.cursor import SKIPPED, STRING, WORD, unquote
from verify.ir.text.read_types import TypeReader
from verify.ir.text.regex import Regex
from verify.ir.types import (
    DYNAMIC,
    ComplexType,
    FloatType,
    IndexType,
    IntType,
    TensorType,
    Type,
    VectorType,
    lane_count,
    opaque_part,
)

NUMBER = Regex(
    r"-?\s*(?:0x[0-9a-fA-F]{1,4000}|[0-9]{1,4000}(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)"
    r"|true\b|false\b"
)
_BLOB = Regex(rf'({WORD.pattern}|{STRING.pattern})\s*+:\s*+"(0x\w*+)"|{SKIPPED}|\w++', re.ASCII)
_RESOURCES = Regex(rf"(?P<start>\{{-#)|{SKIPPED}")
_ALIGNMENT_DIGITS = 8  # A blob starts with its alignment, in four bytes.


class ConstantReader(TypeReader):
    def literal(self) -> str:
        return self.need(NUMBER, "a number")

    def _elements(self) -> Any:
        if self.sees("["):
            return self.enclosed("[", self._elements)
        if self.sees('"'):
            return self.string()
        return tuple(self.enclosed("(", self.literal)) if self.sees("(") else (self.literal(),)

    def dense(self, implied: Type | None = None) -> Attribute:
        start = self.at
        self.open("<")
        written = None if self.sees(">") else self._elements()
        self.close(">")
        body = self.text[start + 1 : self.end - 1]
        type = implied or self._type_after_colon()
        if opaque_part(type):
            return Opaque("dense", body, type)
        if not isinstance(type, VectorType | TensorType) or min(type.shape, default=0) < 0:
            raise self.fail(f"dense elements need a static vector or tensor, not {type}", start)
        scalar = type.element.element if isinstance(type.element, ComplexType) else type.element
        if not isinstance(scalar, IntType | IndexType | FloatType):
            return Opaque("dense", body, type)
        if isinstance(written, str):
            return Constant(type, self._hex_lanes(written, type, scalar, start))
        rows = [] if written is None else [written]
        if not isinstance(written, tuple):
            for size in type.shape:
                if any(not isinstance(row, list) or len(row) != size for row in rows):
                    raise self.fail(f"the elements do not have the shape of {type}", start)
                rows = [item for row in rows for item in row]
        size = lane_count(type.element)
        if any(not isinstance(row, tuple) or len(row) != size for row in rows) or (
            not rows and 0 not in type.shape
        ):
            raise self.fail(f"the elements do not have the shape of {type}", start)
        literals = [literal for row in rows for literal in row]
        bits = {literal: self.bits(literal, scalar, start) for literal in dict.fromkeys(literals)}
        return Constant(type, tuple([bits[literal] for literal in literals]))

    def _type_after_colon(self) -> Type:
        self.expect(":")
        return self.type()

    def resource(self, implied: Type | None = None) -> Attribute:
        """What follows `dense_resource`. It stays opaque if the file lacks its bytes."""
        start = self.at
        self.expect("<")
        name = self.name()
        self.expect(">")
        type, blob = implied or self._type_after_colon(), self._blobs.get(name)
        if blob and isinstance(type, VectorType | TensorType) and DYNAMIC not in type.shape:
            scalar = type.element.element if isinstance(type.element, ComplexType) else type.element
            if isinstance(scalar, IntType | IndexType | FloatType) and not opaque_part(type):
                self.grow(len(blob), start)
                digits = "0x" + blob[2 + _ALIGNMENT_DIGITS :]
                if len(digits) - 2 == 2 * lane_count(type) * ((storage_width(scalar) + 7) // 8):
                    return Constant(type, self._hex_lanes(digits, type, scalar, start, packs=False))
                raise self.fail(f"the resource '{name}' does not have the size of {type}", start)
        return Opaque("dense_resource", spell_name(name), type)

    @cached_property
    def _blobs(self) -> dict[str, str]:
        starts = (found.start() for found in _RESOURCES.finditer(self.text) if found["start"])
        entries = _BLOB.findall(self.text, next(starts, len(self.text)))
        return {unquote(key) if key[0] == '"' else key: blob for key, blob in entries if key}

    def _hex_lanes(
        self, text: str, type: VectorType | TensorType, scalar: Type, start: int, packs: bool = True
    ) -> tuple[int, ...]:
        if not re.fullmatch(r"0x[0-9a-fA-F]*+", text) or len(text) % 2:
            raise self.fail("expected a string of hex digits that starts with 0x", start)
        data, count, width = bytes.fromhex(text[2:]), lane_count(type), storage_width(scalar)
        packed = (
            packs and width == 1 and not isinstance(type.element, ComplexType)
        )  # Eight to a byte.
        if packed and data in (b"\x00", b"\xff"):
            return (data[0] & 1,)
        if packed and len(data) == (count + 7) // 8:
            return tuple(data[lane // 8] >> lane % 8 & 1 for lane in range(count))
        size = (width + 7) // 8
        if len(data) not in (size * count, size * lane_count(type.element)):
            raise self.fail(f"{len(data)} bytes do not fill {type}", start)
        chunks = (data[at : at + size] for at in range(0, len(data), size))
        return tuple(int.from_bytes(chunk, "little") % (1 << width) for chunk in chunks)

    def bits(self, literal: str, type: Type, start: int) -> int:
        literal, width = "".join(literal.split()), storage_width(type)
        if isinstance(type, FloatType):
            if "." in literal:
                return float_bits(float(literal), type)
            if literal.startswith("0x") and not int(literal, 16) >> width:
                return int(literal, 16)
        elif literal[0] in "tf":
            if width == 1:
                return int(literal == "true")
        elif isinstance(type, IntType | IndexType) and "." not in literal:
            value = int(literal, 16 if "x" in literal else 10)
            if value in _values_of(type):
                return value % (1 << width)
        raise self.fail(f"{literal[:40]} is not a value of type {type}", start)


def _values_of(type: IntType | IndexType) -> range:
    """A signless integer may be written signed or unsigned."""
    signedness = type.signedness if isinstance(type, IntType) else "s"
    half = 1 << storage_width(type) - 1
    return range(0 if signedness == "u" else -half, half if signedness == "s" else 2 * half)
