"""Reading types."""

import re
from math import prod

from verify.ir.errors import MAX_LANES, MAX_NESTING, LimitError, TypingError
from verify.ir.text.cursor import WORD, NestingError
from verify.ir.text.read_aliases import AliasReader
from verify.ir.types import (
    BF16,
    DYNAMIC,
    F16,
    F32,
    F64,
    INDEX,
    ArrayType,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntType,
    OpaqueType,
    PointerType,
    StructType,
    TensorType,
    Type,
    VectorType,
    nested_types,
)

_NAMED: dict[str, Type] = {"index": INDEX, **{type.name: type for type in (F16, BF16, F32, F64)}}
_INTEGER = re.compile(r"([su]?)i([0-9]{1,8})")
_OTHER_SCALAR = re.compile(r"f80|f128|tf32|none|f[468]E\w+")
_SIZE = re.compile(r"(?:[0-9]{1,40}|\?|\*|\[\s*[0-9]+\s*\])\s*x")
_FLAT = re.compile(
    r"(?:vector|tensor|complex|!spirv\.array)<[\w?, =]{1,80}+>|\w{1,8}+(?![\w$.]|\s*<)", re.ASCII
)
_DIALECT_TYPE = re.compile(r"![\w$.-]+", re.ASCII)
_MAX_MODELLED_WIDTH, _MAX_WIDTH = 1024, 2**24 - 1

_known_types: dict[str, Type] = {}


class TypeReader(AliasReader):
    def type(self) -> Type:
        return self.recall(_FLAT, _known_types, self._new_type)

    def result_types(self) -> tuple[Type, ...]:
        return tuple(self.enclosed("(", self.type)) if self.sees("(") else (self.type(),)

    def function_type(self) -> FunctionType:
        inputs = tuple(self.enclosed("(", self.type))
        self.expect("->")
        return FunctionType(inputs, self.result_types())

    def _new_type(self) -> Type:
        start = self.at
        if self.sees("("):
            return self.function_type()
        if self.sees("!"):
            return self._dialect_type()
        word = self.need(WORD, "a type")
        if integer := _INTEGER.fullmatch(word):
            width = int(integer[2])
            self._rule(width <= _MAX_WIDTH, start, "width")
            modelled = 0 < width <= _MAX_MODELLED_WIDTH
            return IntType(width, integer[1]) if modelled else OpaqueType(word, word)
        if word in _NAMED or _OTHER_SCALAR.fullmatch(word):
            return _NAMED.get(word) or OpaqueType(word, word)
        if word in ("vector", "tensor"):
            return self._shaped(word, start)
        if word == "complex":
            self.open("<")
            element = self.type()
            self.close(">")
            self._rule(isinstance(element, IntType | FloatType | OpaqueType), start, "element")
            return ComplexType(element)
        if word in ("memref", "tuple") and self.sees("<"):
            self.skip_brackets()
            return self._opaque(start, word)
        raise self.fail(f"unknown type '{word[:40]}'", start)

    def _shaped(self, word: str, start: int) -> Type:
        bracket = self.at
        self.open("<")
        sizes = []
        while size := self.take(_SIZE):
            sizes.append(size[:-1].strip())
            if len(sizes) > MAX_NESTING:
                raise NestingError(
                    self.source, start, f"the rank is past the limit of {MAX_NESTING}"
                )
        element = self.type()
        if word == "tensor" and (self.sees(",") or "*" in sizes):
            return self._skip_rest(start, bracket, "an unranked or encoded tensor")
        self.close(">")
        if word == "vector" and any(size[0] == "[" for size in sizes):
            return self._opaque(start, "scalable vectors")
        self._rule(all(size.isdigit() or size == "?" for size in sizes), start, "size")
        shape = tuple(DYNAMIC if size == "?" else int(size) for size in sizes)
        if word == "tensor":
            self._rule(not isinstance(element, TensorType | FunctionType), start, "element")
            self._rule(all(size < 2**63 for size in shape), start, "size")
            if any(isinstance(part, PointerType) for part in nested_types(element)):
                return self._opaque(start, "a tensor of pointers")
            return TensorType(shape, element)
        scalar = isinstance(element, IntType | IndexType | FloatType | OpaqueType)
        self._rule(scalar, start, "element")
        self._rule(all(size > 0 for size in shape), start, "size")
        if prod(shape) > MAX_LANES:
            cause = f"{self.text[start : self.end][:80]} is past the limit of {MAX_LANES:,} lanes"
            raise LimitError(self.source, start, cause)
        return VectorType(shape, element)

    def _dialect_type(self) -> Type:
        start = self.at
        name = self.need(_DIALECT_TYPE, "a type")
        if "." not in name and not self.sees("<"):
            return self.expand(name, start)
        name, bracket = name.replace("!spv.", "!spirv."), self.at
        if not self.sees("<"):
            return self._opaque(start, name)
        self.open("<")
        type = self._spirv_type(name, start)
        if type is None or not self.sees(">"):
            return self._skip_rest(start, bracket, name)
        self.close(">")
        return type

    def _spirv_type(self, name: str, start: int) -> Type | None:
        """None for a form without a model."""
        if name == "!spirv.array":
            length = self.need(_SIZE, "a length")[:-1].strip()
            self._rule(length.isdigit() and int(length) > 0, start, "length")
            element, stride = self._spirv_element(), 0
            if self.accept(","):
                self.expect_word("stride")
                self.expect("=")
                stride = self.integer()
            return ArrayType(int(length), element, stride)
        if name == "!spirv.ptr":
            element = self._spirv_element()
            self.expect(",")
            return PointerType(element) if self.accept_word("Function") else None
        if name == "!spirv.struct" and self.accept("(") and not self.sees(")"):
            members = self.separated(self.type)  # MLIR allows members of any type.
            modelled = not any(isinstance(member, TensorType) for member in members)
            return StructType(tuple(members)) if modelled and self.accept(")") else None
        return None

    def _spirv_element(self) -> Type:
        start, element = self.at, self.type()
        if isinstance(element, TensorType | ComplexType | IndexType | FunctionType):
            raise TypingError(self.source, start, f"an array or pointer cannot hold {element}")
        return element

    def _skip_rest(self, start: int, bracket: int, kind: str) -> OpaqueType:
        self.at = bracket
        self.depth -= 1
        self.skip_brackets()
        return self._opaque(start, kind)

    def _opaque(self, start: int, kind: str) -> OpaqueType:
        return OpaqueType(" ".join(self.text[start : self.end].split()), kind)

    def _rule(self, holds: bool, start: int, part: str) -> None:
        if not holds:
            cause = f"invalid {part} in the type '{self.text[start : self.end][:80]}'"
            raise TypingError(self.source, start, cause)
