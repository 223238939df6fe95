"""The names of values and blocks, and their scopes."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence

from verify.ir.errors import ReadError, Source, TypingError, Unsupported
from verify.ir.program import Operation, Region, Value
from verify.ir.text.boundaries import LABEL, RESULTS
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.regex import Regex
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.types import UNKNOWN, Type, opaque_part

SSA_NAME = Regex(r"%[\w$.-]+", re.ASCII)
SSA_USE = Regex(r"%[\w$.-]+(?:#[0-9]+)?", re.ASCII)

Argument = tuple[str, Type]
"""The name of a block's argument, with its `%`, and its type."""
Implicit = str | Callable[[Sequence[Operation]], Operation] | None
"""The terminator that a block may leave out: its name, or what makes it from the block's ops."""


class UndefinedValue(ReadError):
    """A later block may yet define it."""


class ValueReader(AttributeReader):
    def __init__(self, source: Source, table: OpTable[OpSyntax]) -> None:
        super().__init__(source)
        self.table = table
        self.scope: dict[str, Value] = {}
        self.jumps: list[tuple[str, int]] = []  # The labels that this region names, and where.
        self.starts: dict[Operation, int] = {}  # Of the ops of this function.

    @abstractmethod
    def region(self, arguments: Sequence[Argument] = (), implicit: Implicit = None) -> Region: ...

    def define(self, name: str, value: Value, at: int) -> Value:
        if name in self.scope:
            raise self.fail(f"redefinition of '{name}'", at)
        self.scope[name] = value
        return value

    def forget_since(self, size: int) -> None:
        while len(self.scope) > size:
            self.scope.popitem()

    def sees_operand(self) -> bool:
        return self.sees("%") and not self.peek(RESULTS)

    def operand(self) -> Value:
        at, name = self.at, self.need(SSA_USE, "an operand")
        value = self.scope.get(name.removesuffix("#0"))
        if value is None:
            raise UndefinedValue(self.source, at, f"use of undefined value '{name}'")
        if value.type is UNKNOWN:
            raise Unsupported(UNKNOWN.kind)
        return value

    def jump(self) -> int:
        """Read a label, and give a number that stands for its block until the region is read."""
        at = self.at
        self.jumps.append((self.need(LABEL, "a block"), at))
        return len(self.jumps) - 1

    def agree(self, values: Sequence[Value], types: Sequence[Type], at: int) -> None:
        if len(values) != len(types):
            raise TypingError(self.source, at, f"{len(values)} operands, {len(types)} types")
        for value, type in zip(values, types, strict=True):
            if value.type != type and not (opaque_part(type) and opaque_part(value.type)):
                cause = f"'%{value.name}' has type {value.type}, not {type}"
                raise TypingError(self.source, at, cause)
