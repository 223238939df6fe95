"""Reading types."""

import re
from abc import abstractmethod
from math import prod

from verify.ir.affine import AffineMap
from verify.ir.attributes import Attribute, Constant, spell
from verify.ir.errors import MAX_LANES, MAX_NESTING, LimitError, TypingError
from verify.ir.layouts import Strided, strided_form
from verify.ir.text.cursor import WORD, NestingError
from verify.ir.text.read_aliases import AliasReader
from verify.ir.text.read_spirv_types import read_spirv_type
from verify.ir.text.regex import Regex
from verify.ir.types import (
    BF16,
    DYNAMIC,
    F16,
    F32,
    F64,
    I64,
    INDEX,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntType,
    MemRefType,
    OpaqueType,
    PointerType,
    TensorType,
    Type,
    VectorType,
    nested_types,
)

_NAMED: dict[str, Type] = {"index": INDEX, **{type.name: type for type in (F16, BF16, F32, F64)}}
_INTEGER = Regex(r"([su]?)i([0-9]{1,8})")
_OTHER_SCALAR = Regex(r"f80|f128|tf32|none|f[468]E\w+")
_SIZE = Regex(r"(?:[0-9]{1,40}|\?|\*|\[\s*[0-9]{1,40}\s*\])\s*x")
_FLAT = Regex(
    r"(?:vector|tensor|memref|complex|!spirv\.array)<[\w?, =]{1,80}+(?:<\w{1,20}+>)?>"
    r"|\w{1,8}+(?![\w$.]|\s*<)",
    re.ASCII,
)
_DIALECT_TYPE = Regex(r"![\w$.-]+", re.ASCII)
_MAX_MODELLED_WIDTH, _MAX_WIDTH = 1024, 2**24 - 1

_known_types: dict[str, Type] = {}


class TypeReader(AliasReader):
    @abstractmethod
    def attribute(self) -> Attribute:
        """A memref holds attributes, as attributes hold types."""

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
        if word == "vector":
            return self._vector(start)
        if word == "tensor":
            return self._tensor(start)
        if word == "memref":
            return self._memref(start)
        if word == "complex":
            self.open("<")
            element = self.type()
            self.close(">")
            self._rule(isinstance(element, IntType | FloatType | OpaqueType), start, "element")
            return ComplexType(element)
        if word == "tuple" and self.sees("<"):
            self.skip_brackets()
            return self._opaque(start, word)
        raise self.fail(f"unknown type '{word[:40]}'", start)

    def _sizes(self, start: int) -> list[str]:
        self.open("<")
        sizes = []
        while size := self.take(_SIZE):
            sizes.append("".join(size[:-1].split()))
            if len(sizes) > MAX_NESTING:
                cause = f"the rank is past the limit of {MAX_NESTING}"
                raise NestingError(self.source, start, cause)
        return sizes

    def _shape(self, sizes: list[str], start: int) -> tuple[int, ...]:
        self._rule(all(x == "?" or (x.isdigit() and int(x) < 2**63) for x in sizes), start, "size")
        return tuple(DYNAMIC if size == "?" else int(size) for size in sizes)

    def _vector(self, start: int) -> Type:
        sizes, element = self._sizes(start), self.type()
        self.close(">")
        scalable = tuple(axis for axis, size in enumerate(sizes) if size[0] == "[")
        shape = self._shape([size.strip("[]") for size in sizes], start)
        scalar = isinstance(element, IntType | IndexType | FloatType | OpaqueType)
        self._rule(scalar, start, "element")
        self._rule(all(size > 0 for size in shape), start, "size")
        if prod(shape) > MAX_LANES:
            cause = f"{self.text[start : self.end][:80]} is past the limit of {MAX_LANES:,} lanes"
            raise LimitError(self.source, start, cause)
        return VectorType(shape, element, scalable)

    def _tensor(self, start: int) -> Type:
        bracket, sizes, element = self.at, self._sizes(start), self.type()
        if self.sees(",") or "*" in sizes:
            return self._skip_rest(start, bracket, "an unranked or encoded tensor")
        self.close(">")
        self._rule(not isinstance(element, TensorType | FunctionType), start, "element")
        if any(isinstance(part, PointerType | MemRefType) for part in nested_types(element)):
            return self._opaque(start, "a tensor of pointers")
        return TensorType(self._shape(sizes, start), element)

    def _memref(self, start: int) -> Type:
        bracket, sizes, element = self.at, self._sizes(start), self.type()
        if sizes == ["*"]:
            return self._skip_rest(start, bracket, "an unranked memref")
        self._rule(not isinstance(element, TensorType | FunctionType), start, "element")
        if isinstance(element, MemRefType):
            return self._skip_rest(start, bracket, "a memref of memrefs")
        shape, layout, space = self._shape(sizes, start), None, ""
        while self.accept(","):
            self._rule(not space, start, "order of layout and memory space")
            written = self._old_strided() if self.accept_word("offset") else self.attribute()
            if not isinstance(written, Strided | AffineMap):
                space = _space(written)
                continue
            rank = written.dims if isinstance(written, AffineMap) else len(written.strides)
            self._rule(rank == len(shape), start, "layout")
            if written != AffineMap.identity(rank):
                strided = strided_form(written) if isinstance(written, AffineMap) else written
                if layout or strided is None:
                    return self._skip_rest(start, bracket, "a memref that is not strided")
                layout = strided
        self.close(">")
        return MemRefType(shape, element, layout, space)

    def strided(self) -> Strided:
        """What follows the word `strided`."""
        self.open("<")
        strides, offset = self.enclosed("[", self._stride), 0
        if self.accept(","):
            self.expect_word("offset")
            self.expect(":")
            offset = self._stride()
        self.close(">")
        return Strided(tuple(strides), offset)

    def _old_strided(self) -> Strided:
        """Up to version 15: `offset: 0, strides: [1]`."""
        self.expect(":")
        offset = self._stride()
        self.expect(",")
        self.expect_word("strides")
        self.expect(":")
        return Strided(tuple(self.enclosed("[", self._stride)), offset)

    def _stride(self) -> int:
        if self.accept("?"):
            return DYNAMIC
        at, number = self.at, self.integer()
        if abs(number) >> 63:
            raise self.fail("a stride or an offset must fit in 64 bits", at)
        return number

    def _dialect_type(self) -> Type:
        start = self.at
        name = self.need(_DIALECT_TYPE, "a type")
        if "." not in name and not self.sees("<"):
            return self.expand(name, start)
        name, bracket = name.replace("!spv.", "!spirv."), self.at
        if not self.sees("<"):
            return self._opaque(start, name)
        self.open("<")
        type = read_spirv_type(self, self.type, name)
        if type is None or not self.sees(">"):
            return self._skip_rest(start, bracket, name)
        self.close(">")
        return type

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


def _space(written: Attribute) -> str:
    """MLIR drops the memory space 0, and the type of an i64."""
    if isinstance(written, Constant) and isinstance(written.type, IntType | IndexType):
        if written.signed == 0:
            return ""
        if written.type == I64:
            return str(written.signed)
    return spell(written)
