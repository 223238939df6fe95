"""The function that is being varied, and what a change to it may use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from strategies.choices import Unfit
from strategies.drawing import Drawing
from verify.ir.editing import Site, sites
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Function, Operation
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import OpDef

T = TypeVar("T")


@dataclass(frozen=True)
class Stock:
    """`ops` may be added to a program, and `wanted` ones are added first."""

    table: OpTable[OpDef]
    version: int
    ops: frozenset[str]
    wanted: tuple[str, ...] = ()
    donors: Sequence[Function] = ()


@dataclass(frozen=True)
class Subject:
    """A change takes one of these, and gives a function or raises `Unfit`."""

    function: Function
    environment: str
    stock: Stock
    drawing: Drawing

    @cached_property
    def sites(self) -> list[Site]:
        return list(sites(self.function.body))

    def among(self, options: Iterable[T]) -> T:
        if not (listed := list(options)):
            raise Unfit
        return self.drawing.among(listed)

    def in_turn(self, options: Iterable[T]) -> list[T]:
        """All of them, from a drawn one on."""
        listed = list(options)
        first = self.drawing.below(len(listed))
        return listed[first:] + listed[:first]

    def is_well_typed(self, op: Operation) -> bool:
        try:
            self.stock.table.ops[op.name].check(op)
        except (IllTyped, Unsupported):
            return False
        return True

    def first_well_typed(self, ops: Iterable[Operation]) -> Operation:
        for op in ops:
            if self.is_well_typed(op):
                return op
        raise Unfit
