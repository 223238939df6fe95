"""Typing rules and attributes that the ops on memrefs share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from verify.dialects.forms import require_same
from verify.ir.attributes import Attribute
from verify.ir.errors import IllTyped, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Count, Truth, integer_of
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Attr
from verify.ir.types import DYNAMIC, INDEX, MemRefType, Type
from verify.records import frozen
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index
from verify.semantics.views import index_constant
from verify.terms.term import Term

INLINE_SINCE = 24
"""From this version on, an op's own attributes may not stand in its dictionary."""


def memref(type: Type) -> MemRefType:
    if not isinstance(type, MemRefType):
        raise IllTyped(f"needs a memref, not {type}")
    return type


def require_indices(types: Sequence[Type], count: int) -> None:
    require(len(types) == count, f"needs {count} index operands, not {len(types)}")
    require_same(INDEX, *types)


def accessed(op: Operation, whole: int) -> Type:
    """The element type of the operand numbered `whole`, which an index for each axis follows."""
    type = memref(op.operands[whole].type)
    require_indices(op.operand_types[whole + 1 :], len(type.shape))
    return type.element


def compatible(ours: Sequence[int], theirs: Sequence[int]) -> bool:
    """Whether the numbers could be the same, when those that are dynamic are known."""
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(a == b or DYNAMIC in (a, b) for a, b in pairs)


def filled(m: Machine, static: Iterable[int], dynamic: Iterator[Term]) -> Index:
    """The static numbers, with the next dynamic one in place of each `DYNAMIC`."""
    return tuple(next(dynamic) if n == DYNAMIC else index_constant(m, n) for n in static)


@frozen
class Alignment(Attr):
    """In bytes. Inline it is `alignment(8)`, or `alignment = 8` if it is `assigned`."""

    name: str = "alignment"
    default: Any = None
    assigned: bool = False
    number_type: str = "i64"

    def decode(self, written: Attribute) -> int:
        return integer_of(written, self.name)

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : {self.number_type}"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> int | None:
        if not reader.accept_word(self.name):
            return None
        reader.expect("=" if self.assigned else "(")
        value = reader.integer()
        if not self.assigned:
            reader.expect(")")
        return value

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        if value is None:
            return ""
        return f"{self.name} = {value}" if self.assigned else f"{self.name}({value})"


@frozen
class Hint(Truth):
    """A boolean that changes no value. Inline it is `nontemporal(true)`."""

    default: Any = False

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> bool:
        if not reader.accept_word(self.name):
            return False
        reader.expect("(")
        value = self.decode(reader.attribute())
        reader.expect(")")
        return value

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return f"{self.name}(true)" if value else ""


class Number(Count):
    """An i32 that stands bare in custom syntax."""

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : i32"

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return str(value)
