"""One op while it is read: what a template or a hand-written reader fills in."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from verify.ir.attributes import Attribute
from verify.ir.errors import ReadError
from verify.ir.program import SEGMENTS, Region, Successor, Value
from verify.ir.text.cursor import WORD
from verify.ir.text.read_values import SSA_NAME, Argument, Implicit, ValueReader
from verify.ir.text.regex import Regex
from verify.ir.text.syntax import Custom, OpSyntax, Spelling
from verify.ir.types import UNKNOWN, Type

_PLAIN = Regex(r"\{[\w =,:\[\]-]{1,100}\}", re.ASCII)  # It needs no alias or resource.
_known_dictionaries: dict[str, dict[str, Attribute]] = {}

T = TypeVar("T")

_UNREAD = Value(UNKNOWN)


class Parser:
    """It rests just after the op's name. A token is a word or punctuation.

    `results` holds types; left as None, they are inferred. `attributes` holds declared attributes
    by their names, decoded. `written` holds dictionary entries, which are decoded later.
    """

    def __init__(self, reader: ValueReader, entry: OpSyntax | None = None) -> None:
        self.reader, self._declared = reader, entry.attribute_named if entry else {}
        self.operands: list[Value] = []
        self.results: list[Type] | None = None
        self.attributes: dict[str, Any] = {}
        self.written: dict[str, Attribute] = {}
        self.regions: list[Region] = []
        self.successors: list[Successor] = []

    def sees(self, token: str) -> bool:
        return self.reader.peek(WORD) == token if token[0].isalpha() else self.reader.sees(token)

    def accept(self, token: str) -> bool:
        return (self.reader.accept_word if token[0].isalpha() else self.reader.accept)(token)

    def expect(self, token: str) -> None:
        (self.reader.expect_word if token[0].isalpha() else self.reader.expect)(token)

    def fail(self, cause: str) -> ReadError:
        return self.reader.fail(cause)

    def separated(self, item: Callable[[], T]) -> list[T]:
        return self.reader.separated(item)

    def enclosed(self, opener: str, item: Callable[[], T]) -> list[T]:
        """A list between brackets, perhaps empty."""
        return self.reader.enclosed(opener, item)

    def integer(self) -> int:
        return self.reader.integer()

    def word(self) -> str:
        """A bare or quoted word."""
        return self.reader.name()

    def value(self) -> Value:
        """A use of a value, which is not yet made an operand."""
        return self.reader.operand()

    def values(self) -> list[Value]:
        """Uses with commas between them, perhaps none."""
        return self.separated(self.value) if self.reader.sees_operand() else []

    def operand(self) -> Value:
        self.operands.append(self.value())
        return self.operands[-1]

    def group(self, values: Sequence[Value]) -> None:
        """Make them the next group of operands, in an op that declares `Segments`."""
        self.operands += values
        self.attributes[SEGMENTS] = (*self.attributes.get(SEGMENTS, ()), len(values))

    def name(self) -> str:
        """The `%name` of an argument that a region will define."""
        return self.reader.need(SSA_NAME, "a name for a value")

    def assignments(self) -> tuple[list[str], list[Value]]:
        """`(%a = %x, %b = %y)`"""

        def assignment() -> tuple[str, Value]:
            name = self.name()
            self.expect("=")
            return name, self.value()

        pairs = self.enclosed("(", assignment)
        return [name for name, _ in pairs], [value for _, value in pairs]

    def type(self) -> Type:
        return self.reader.type()

    def types(self) -> list[Type]:
        return self.separated(self.type)

    def typed(self, values: Sequence[Value]) -> None:
        """Read a type for each, which must be its own."""
        at, types = self.reader.at, []
        for number in range(len(values)):
            if number:
                self.expect(",")
            types.append(self.type())
        self.reader.agree(values, types, at)

    def typed_values(self) -> list[Value]:
        """`%a, %b : T, U`, or nothing."""
        if values := self.values():
            self.expect(":")
            self.typed(values)
        return values

    def arrow_types(self) -> list[Type]:
        """`-> T`, `-> (T, U)`, or nothing."""
        return list(self.reader.result_types()) if self.accept("->") else []

    def signature(self) -> None:
        """`(operand types) -> result types`"""
        at, type = self.reader.at, self.reader.function_type()
        self.reader.agree(self.operands, type.inputs, at)
        self.results = list(type.results)

    def attribute(self) -> Attribute:
        return self.reader.attribute()

    def attr(self, name: str) -> Any:
        """A declared attribute in its own syntax. Any values in it become operands."""
        attr = self._declared[name]
        value = attr.read(self.reader, lambda: self.operands.append(self.value()))
        if value != attr.default:
            self.attributes[name] = value
        return value

    def dictionary(self, keyword: bool = False) -> None:
        """The attribute dictionary if it is there; with `keyword`, after the word `attributes`."""
        if self.accept("attributes") if keyword else self.sees("{"):
            written = self.reader.recall(_PLAIN, _known_dictionaries, self.reader.dictionary)
            self.written |= written

    def region(self, arguments: Sequence[Argument] = (), implicit: Implicit = None) -> Region:
        """The next region. Without `arguments`, its first block may declare its own."""
        self.regions.append(self.reader.region(arguments, implicit))
        return self.regions[-1]

    def successor(self) -> None:
        """The next successor: `^bb1` or `^bb1(%a : T)`."""
        block, values = self.reader.jump(), []
        if self.accept("("):
            values = self.typed_values()
            self.expect(")")
        self.successors.append(Successor(block, tuple(values)))

    def follow(self, spelling: Spelling) -> None:
        if isinstance(spelling.template, Custom):
            spelling.template.read(self)
            return
        self.operands += [_UNREAD] * spelling.fixed_operands
        for part in spelling.tokens:
            if isinstance(part, int):
                self.operands[part] = self.reader.operand()
            elif part[0] != "$":
                self.expect(part)
            elif part[1:] in self._declared:
                self.attr(part[1:])
            else:
                self._directive(part)

    def _directive(self, part: str) -> None:
        at = self.reader.at
        if part == "$attrs":
            self.dictionary()
        elif part == "$R":
            self.results = [*(self.results or ()), self.type()]
        elif part == "$RR":
            self.results = [self.type()] * 2
        elif part == "$R*":
            self.results = self.types()
        elif part == "$*":
            self.operands += self.values()
        elif part == "$T*":
            self.reader.agree(self.operands, self.types(), at)
        elif part == "$F":
            self.signature()
        elif part == "$B":
            self.region()
        elif part == "$^":
            self.successor()
        else:
            number = int(part.removeprefix("$T"))
            self.reader.agree(self.operands[number : number + 1], [self.type()], at)
