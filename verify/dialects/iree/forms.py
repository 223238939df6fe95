"""Attributes and syntax that several of IREE's ops share."""

from collections.abc import Callable, Iterator
from typing import Any

from verify.dialects.public import INDEX, Attr, Attribute, Operation, Parser, integer_of, require


class Ordinal(Attr):
    """An index, written bare."""

    def decode(self, written: Attribute) -> int:
        return integer_of(written, self.name)

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : index"

    def read(self, reader: Any, take_operand: Callable[[], None]) -> int:
        return int(reader.integer())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return str(value)


def on_indices(op: Operation) -> None:
    require(all(x.type == INDEX for x in (*op.operands, *op.results)), "works only on indices")


def read_clause(p: Parser, name: str, *, optional: bool = False) -> None:
    """`name(attribute)`"""
    if not optional or p.sees(name):
        p.expect(name)
        p.expect("(")
        p.attr(name)
        p.expect(")")
