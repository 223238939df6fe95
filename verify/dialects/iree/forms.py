"""Attributes and syntax that several of IREE's ops share."""

from typing import Any

from verify.dialects.public import (
    INDEX,
    Number,
    Operation,
    Parser,
    require,
)


class Ordinal(Number):
    """An index, written bare."""

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : index"


def on_indices(op: Operation) -> None:
    require(all(x.type == INDEX for x in (*op.operands, *op.results)), "works only on indices")


def read_clause(p: Parser, name: str, *, optional: bool = False) -> None:
    """`name(attribute)`"""
    if not optional or p.sees(name):
        p.expect(name)
        p.expect("(")
        p.attr(name)
        p.expect(")")
