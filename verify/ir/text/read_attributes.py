"""Reading attributes and locations."""

import re

from verify.ir.attributes import (
    UNIT,
    Attribute,
    Constant,
    Opaque,
    Symbol,
    spell,
)
from verify.ir.program import TARGET_ENV
from verify.ir.text.cursor import STRING, WORD
from verify.ir.text.read_affine import read_map, read_set
from verify.ir.text.read_constants import NUMBER, ConstantReader
from verify.ir.text.regex import Regex
from verify.ir.types import (
    F64,
    I1,
    I64,
    opaque_part,
)

_HASHED = Regex(r"#[\w$.-]+", re.ASCII)
_IN_BODY = Regex(
    rf"{STRING.pattern}?|(?P<blank>(?:\s|//.*)++)|(?P<alias>#[\w$-]++(?![.<]))", re.ASCII
)
_ENVIRONMENT = Regex(r"#spirv\.target_env<#spirv\.vce< ?v\d\.\d ?, ?\[[\w, ]*\] ?, ?\[[\w, ]*\] ?>")
_BUILTIN = ("sparse", "opaque")


class AttributeReader(ConstantReader):
    def attribute(self) -> Attribute:
        start = self.at
        if literal := self.take(NUMBER):
            default = I1 if literal[0] in "tf" else F64 if "." in literal else I64
            type = self.type() if literal[0] not in "tf" and self.accept(":") else default
            if opaque_part(type):
                return Opaque(literal, None, type)
            return Constant(type, (self.bits(literal, type, start),))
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
            entries[key] = value = self.attribute() if self.accept("=") else UNIT
            if key == TARGET_ENV and not (
                isinstance(value, Opaque) and _ENVIRONMENT.match(str(value))
            ):
                cause = f"'{key}' must be #{key}<#spirv.vce<…>, …>, not {spell(value)[:80]}"
                raise self.fail(cause, start)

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
        found = self.text.startswith("loc", self.at) and self.accept_word("loc")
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
            return self.dense()
        if self.accept_word("dense_resource"):
            return self.resource()
        if self.accept_word("affine_map"):
            return read_map(self)
        if self.accept_word("affine_set"):
            return read_set(self)
        if self.accept_word("strided"):
            return self.strided()
        if self.accept_word("array"):
            self.open("<")
            type = self.type()
            literals = self.separated(self.literal) if self.accept(":") else []
            self.close(">")
            if opaque_part(type):
                return Opaque(self.text[start : self.end])
            return tuple(Constant(type, (self.bits(text, type, start),)) for text in literals)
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
        typed = body is not None and self.accept(":")
        return Opaque(name, body, self.type() if typed else None)
