"""The kinds of declared attribute that several dialects share."""

from collections.abc import Callable, Iterator
from typing import Any

from verify.ir.affine import AffineMap
from verify.ir.attributes import UNIT, Attribute, Constant, Opaque, Symbol, spell, to_signed
from verify.ir.errors import IllTyped, Unspellable, Unsupported, require
from verify.ir.program import SEGMENTS, SYMBOL_NAME
from verify.ir.text.cursor import WORD
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import NEWEST, OLDEST, Attr
from verify.ir.types import DYNAMIC, I1, I32, IndexType, IntType, VectorType, element_of, lane_count
from verify.records import frozen


def integer_of(written: Attribute, name: str) -> int:
    if isinstance(written, Constant) and isinstance(written.type, IntType | IndexType):
        return written.signed
    raise IllTyped(f"'{name}' must be made of integers")


class DenseElements(Attr):
    """A number or dense elements, as a `Constant`."""

    def decode(self, written: Attribute) -> Constant:
        if isinstance(written, Opaque):
            raise Unsupported(f"the constant {written.name}")
        if not isinstance(written, Constant):
            raise IllTyped(f"'{self.name}' must be a number or dense elements")
        return written


@frozen
class Integers(Attr):
    """A tuple of integers: `[0, 2]`. From `dense_since` a dictionary holds `array<i64: 0, 2>`."""

    dense_since: int = NEWEST + 1
    suffix: str = ""  # " : i32" where the elements are typed

    def decode(self, written: Attribute) -> tuple[int, ...]:
        if not isinstance(written, tuple):
            raise IllTyped(f"'{self.name}' must be an array of integers")
        return tuple(integer_of(item, self.name) for item in written)

    def encode(self, value: Any, version: int) -> str:
        if version < self.dense_since:
            return self._listed(value)
        return f"array<i64: {', '.join(map(str, value))}>" if value else "array<i64>"

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return self._listed(value)

    def _listed(self, value: tuple[int, ...]) -> str:
        return f"[{', '.join([f'{item}{self.suffix}' for item in value])}]"


@frozen
class Mixed(Integers):
    """Integers and operands: `[0, %i]`. Each operand leaves `DYNAMIC` in the tuple."""

    dynamic_since: int = OLDEST

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> tuple[int, ...]:
        return self.read_between("[", reader, take_operand)

    def read_between(
        self, opener: str, reader: AttributeReader, take_operand: Callable[[], None]
    ) -> tuple[int, ...]:
        def item() -> int:
            if reader.sees("%"):
                take_operand()
                return DYNAMIC
            return integer_of(reader.attribute(), self.name)

        return tuple(reader.enclosed(opener, item))

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        if DYNAMIC in value and version < self.dynamic_since:
            raise Unspellable(f"a dynamic {self.name}")
        return f"[{', '.join(next(operands) if n == DYNAMIC else str(n) for n in value)}]"


@frozen
class Keyword(Attr):
    """One of several words. A dictionary holds its number, or `mnemonic<word>` if there is one."""

    cases: tuple[str, ...] = ()
    mnemonic: str = ""
    number_type: str = "i64"

    def decode(self, written: Attribute) -> str:
        if isinstance(written, Constant):
            number = integer_of(written, self.name)
            require(0 <= number < len(self.cases), f"has no {self.name} number {number}")
            return self.cases[number]
        word = (written.body or "").split()[-1:] if isinstance(written, Opaque) else [written]
        require(word and word[0] in self.cases, f"has no {self.name} {spell(written)}")
        return str(word[0])

    def encode(self, value: Any, version: int) -> str:
        if self.mnemonic:
            return f"{self.mnemonic}<{value}>"
        return f"{self.cases.index(value)} : {self.number_type}"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        optional = self.default is None
        if optional and reader.peek(WORD) not in self.cases:
            return None
        return self.decode(reader.name())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return value or ""


@frozen
class Flags(Attr):
    """A set of words, written `name<a,b>` and left out when empty. `every` stands for them all."""

    default: Any = frozenset()
    cases: tuple[str, ...] = ()
    mnemonic: str = ""
    every: str = ""

    def decode(self, written: Attribute) -> frozenset[str]:
        if not isinstance(written, Opaque) or written.name != self.mnemonic:
            raise IllTyped(f"'{self.name}' must be a {self.mnemonic}")
        words = {word.strip() for word in (written.body or "").split(",")} - {"none"}
        if self.every and self.every in words:
            words = words - {self.every} | set(self.cases)
        for word in words:
            require(word in self.cases, f"has no {self.name} flag '{word}'")
        return frozenset(words)

    def encode(self, value: Any, version: int) -> str:
        return f"{self.mnemonic}<{','.join(word for word in self.cases if word in value)}>"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> frozenset[str]:
        if not reader.accept_word(self.name):
            return frozenset()
        return self.decode(Opaque(self.mnemonic, ",".join(reader.enclosed("<", reader.name))))

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return self.encode(value, version).replace(self.mnemonic, self.name) if value else ""


@frozen
class Switch(Attr):
    """A unit attribute: true when its name is written."""

    default: Any = False

    def decode(self, written: Attribute) -> bool:
        require(written == UNIT, f"'{self.name}' takes no value")
        return True

    def encode(self, value: Any, version: int) -> str:
        return "unit"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> bool:
        return reader.accept_word(self.name)

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return self.name if value else ""


class Callee(Attr):
    """The name of a function in the same module."""

    def decode(self, written: Attribute) -> str:
        if not isinstance(written, Symbol):
            raise IllTyped(f"'{self.name}' must be a flat symbol")
        return written.name

    def encode(self, value: Any, version: int) -> str:
        return str(Symbol(value))


class Map(Attr):
    """An `AffineMap`."""

    def decode(self, written: Attribute) -> AffineMap:
        if not isinstance(written, AffineMap):
            raise IllTyped(f"'{self.name}' must be an affine map")
        return written


@frozen
class Segments(Attr):
    """The sizes of `count` groups of operands. Custom syntax implies them."""

    name: str = SEGMENTS
    keys: tuple[str, ...] = ("operandSegmentSizes", "operand_segment_sizes")
    count: int = 0

    def key(self, version: int) -> str:
        return self.keys[version < 17]

    def decode(self, written: Attribute) -> tuple[int, ...]:
        if isinstance(written, Constant) and element_of(written.type) == I32:
            require(lane_count(written.type) == self.count, f"needs {self.count} segments")
            sizes = tuple(to_signed(size, 32) for size in written.all_lanes())
        else:
            sizes = Integers(self.keys[0]).decode(written)
        require(len(sizes) == self.count and min(sizes) >= 0, f"needs {self.count} segments")
        return sizes

    def encode(self, value: Any, version: int) -> str:
        if version < 16 and value:
            return str(Constant(VectorType((len(value),), I32), tuple(value)))
        return f"array<i32: {', '.join(map(str, value))}>" if value else "array<i32>"


@frozen
class SymbolName(Attr):
    """The name that an op defines in its module: `@name` inline, and a string in a dictionary."""

    name: str = SYMBOL_NAME

    def decode(self, written: Attribute) -> str:
        if not isinstance(written, str):
            raise IllTyped(f"'{self.name}' must be a string")
        return written

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> str:
        return reader.symbol()

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return str(Symbol(value))


class SymbolRef(Attr):
    """A `Symbol` of the same module."""

    def decode(self, written: Attribute) -> Symbol:
        if not isinstance(written, Symbol):
            raise IllTyped(f"'{self.name}' must be a flat symbol")
        return written


class Count(Attr):
    """An i64, written bare. A type after it is not its own."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> int:
        return reader.integer()

    def decode(self, written: Attribute) -> int:
        return integer_of(written, self.name)

    def encode(self, value: Any, version: int) -> str:
        return str(value)


class Truth(Attr):
    """`true` or `false`."""

    def decode(self, written: Attribute) -> bool:
        if not isinstance(written, Constant) or written.type != I1:
            raise IllTyped(f"'{self.name}' must be a boolean")
        return bool(written.lanes[0])

    def encode(self, value: Any, version: int) -> str:
        return "true" if value else "false"
