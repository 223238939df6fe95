"""Reading attributes and locations."""

import re
from typing import Any

from verify.ir.attributes import (
    UNIT,
    Attribute,
    Constant,
    Opaque,
    Symbol,
    float_bits,
    spell,
    storage_width,
)
from verify.ir.text.cursor import STRING, WORD
from verify.ir.text.read_affine import read_map, read_set
from verify.ir.text.read_types import TypeReader
from verify.ir.types import (
    F64,
    I1,
    I64,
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

_NUMBER = re.compile(
    r"-?\s*(?:0x[0-9a-fA-F]{1,4000}|[0-9]{1,4000}(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)"
    r"|true\b|false\b"
)
_HASHED = re.compile(r"#[\w$.-]+", re.ASCII)
_IN_BODY = re.compile(
    rf"{STRING.pattern}?|(?P<blank>(?:\s|//.*)++)|(?P<alias>#[\w$-]++(?![.<]))", re.ASCII
)
_BUILTIN = ("dense_resource", "sparse", "opaque")


class AttributeReader(TypeReader):
    def attribute(self) -> Attribute:
        start = self.at
        if literal := self.take(_NUMBER):
            default = I1 if literal[0] in "tf" else F64 if "." in literal else I64
            type = self.type() if literal[0] not in "tf" and self.accept(":") else default
            if opaque_part(type):
                return Opaque(literal, None, type)
            return Constant(type, (self._bits(literal, type, start),))
        if self.sees("["):
            return tuple(self.enclosed("[", self.attribute))
        if self.sees("{"):
            return self.dictionary()
        if self.sees('"'):
            text = self.string()
            return Opaque(spell(text), None, self.type()) if self.accept(":") else text
        if self.sees("@"):
            symbol = self.symbol()
            while self.accept("::"):
                symbol = self.symbol()
            nested = "::" in self.text[start : self.end]
            return Opaque(self.text[start : self.end]) if nested else Symbol(symbol)
        if self.sees("#"):
            return self._hashed()
        return self._keyword_attribute()

    def symbol(self) -> str:
        self.expect("@")
        return str(self.integer()) if self.text[self.at : self.at + 1].isdigit() else self.name()

    def dictionary(self) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}

        def entry() -> None:
            start = self.at
            key = self.name()
            key = f"spirv.{key[4:]}" if key.startswith("spv.") else key
            if key in entries:
                raise self.fail(f"duplicate attribute '{key}'", start)
            entries[key] = self.attribute() if self.accept("=") else UNIT

        self.enclosed("{", entry)
        return entries

    def optional_dictionary(self) -> dict[str, Attribute]:
        return self.dictionary() if self.sees("{") else {}

    def properties(self) -> dict[str, Attribute]:
        """The `<{…}>` of generic syntax, if it is there."""
        if not self.accept("<"):
            return {}
        properties = self.dictionary()
        self.expect(">")
        return properties

    def skip_location(self) -> bool:
        found = self.accept_word("loc")
        if found:
            if not self.sees("("):
                raise self.expected("'('")
            self.skip_brackets()
        return found

    def _keyword_attribute(self) -> Attribute:
        start, word = self.at, self.peek(WORD)
        if self.accept_word("unit"):
            return UNIT
        if self.skip_location():
            return Opaque(self.text[start : self.end])
        if self.accept_word("dense"):
            return self._dense()
        if self.accept_word("affine_map"):
            return read_map(self)
        if self.accept_word("affine_set"):
            return read_set(self)
        if self.accept_word("strided"):
            return self.strided()
        if self.accept_word("array"):
            self.open("<")
            type = self.type()
            literals = self.separated(self._literal) if self.accept(":") else []
            self.close(">")
            if opaque_part(type):
                return Opaque(self.text[start : self.end])
            return tuple(Constant(type, (self._bits(text, type, start),)) for text in literals)
        if self.accept_word("distinct") and self.sees("["):
            self.skip_brackets()
            return self._opaque_attribute(self.text[start : self.end])
        if word in _BUILTIN:
            self.expect(word)
            return self._opaque_attribute(word)
        return self.type()

    def _hashed(self) -> Attribute:
        start = self.at
        name = self.need(_HASHED, "an attribute")
        if "." in name or self.sees("<"):
            return self._opaque_attribute(name.replace("#spv.", "#spirv."))
        return self.expand(name, start)

    def _opaque_attribute(self, name: str) -> Opaque:
        start, body = self.at, None

        def plain(found: re.Match[str]) -> str:
            # Only a target environment is looked into, and debug information shares much.
            if found["alias"] and name.startswith("#spirv."):
                return spell(self.expand(found[0], start))
            return " " if found["blank"] else found[0]

        if self.sees("<"):
            body = _IN_BODY.sub(plain, self.skip_brackets()).strip().replace("#spv.", "#spirv.")
        typed = name in ("dense_resource", "sparse", "opaque") and self.accept(":")
        return Opaque(name, body, self.type() if typed else None)

    def _literal(self) -> str:
        return self.need(_NUMBER, "a number")

    def _elements(self) -> Any:
        if self.sees("["):
            return self.enclosed("[", self._elements)
        if self.sees('"'):
            return self.string()
        return tuple(self.enclosed("(", self._literal)) if self.sees("(") else (self._literal(),)

    def _dense(self) -> Attribute:
        start = self.at
        self.open("<")
        written = None if self.sees(">") else self._elements()
        self.close(">")
        body = self.text[start + 1 : self.end - 1]
        self.expect(":")
        type = self.type()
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
        bits = {literal: self._bits(literal, scalar, start) for literal in dict.fromkeys(literals)}
        return Constant(type, tuple([bits[literal] for literal in literals]))

    def _hex_lanes(
        self, text: str, type: VectorType | TensorType, scalar: Type, start: int
    ) -> tuple[int, ...]:
        if not re.fullmatch(r"0x[0-9a-fA-F]*+", text) or len(text) % 2:
            raise self.fail("expected a string of hex digits that starts with 0x", start)
        data, count, width = bytes.fromhex(text[2:]), lane_count(type), storage_width(scalar)
        packed = width == 1 and not isinstance(type.element, ComplexType)  # Eight to a byte.
        if packed and data in (b"\x00", b"\xff"):
            return (data[0] & 1,)
        if packed and len(data) == (count + 7) // 8:
            return tuple(data[lane // 8] >> lane % 8 & 1 for lane in range(count))
        size = (width + 7) // 8
        if len(data) not in (size * count, size * lane_count(type.element)):
            raise self.fail(f"{len(data)} bytes do not fill {type}", start)
        chunks = (data[at : at + size] for at in range(0, len(data), size))
        return tuple(int.from_bytes(chunk, "little") % (1 << width) for chunk in chunks)

    def _bits(self, literal: str, type: Type, start: int) -> int:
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
