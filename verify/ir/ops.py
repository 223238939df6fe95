"""Operations, their SSA values, and the blocks and regions that hold them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field
from itertools import islice
from typing import Any, NamedTuple

from verify.ir.attributes import Attribute, Symbol, symbols_of
from verify.ir.errors import IllTyped
from verify.ir.traits import CALL, HALTS, NO_TRAITS, TERMINATOR, YIELDS, Traits
from verify.ir.types import Type
from verify.records import frozen

SEGMENTS, SYMBOL_NAME = "segments", "sym_name"
_NAMING = (Symbol, tuple)


@frozen(slots=True, eq=False)
class Value:
    """An SSA value. The printer makes up a name where it is empty or taken."""

    type: Type
    name: str = ""


class Successor(NamedTuple):
    """Where a branch goes: the number of a block in its region, and that block's arguments."""

    block: int
    operands: tuple[Value, ...] = ()


@frozen(slots=True, eq=False)
class Operation:
    """One op, under its newest name.

    `attributes` holds what its table entry declares, decoded; `unread` holds the rest as written.
    `unmodelled` names what kept it from being read: the op itself, or one of its types.
    `hints` are attributes that only steer a compiler.
    """

    name: str
    operands: tuple[Value, ...]
    results: tuple[Value, ...]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    unread: Mapping[str, Attribute] = field(default_factory=dict)
    unmodelled: str = ""
    regions: tuple[Region, ...] = ()
    successors: tuple[Successor, ...] = ()
    traits: Traits = NO_TRAITS
    hints: tuple[tuple[str, Attribute], ...] = ()

    def __getitem__(self, attribute: str) -> Any:
        return self.attributes[attribute]

    @property
    def callee(self) -> str | None:
        return self.attributes["callee"] if self.traits >= CALL else None

    @property
    def is_terminator(self) -> bool:
        return self.traits >= TERMINATOR

    @property
    def is_return(self) -> bool:
        traits = self.traits
        return traits >= TERMINATOR and not (self.successors or traits >= YIELDS or traits >= HALTS)

    @property
    def uses(self) -> tuple[Value, ...]:
        """Its operands, and then what it passes to its successors."""
        if not self.successors:
            return self.operands
        return self.operands + tuple(x for each in self.successors for x in each.operands)

    @property
    def groups(self) -> tuple[tuple[Value, ...], ...]:
        """The operands of an op that declares `Segments`."""
        operands = iter(self.operands)
        return tuple(tuple(islice(operands, size)) for size in self[SEGMENTS])

    @property
    def symbol(self) -> str:
        """The name that it defines in its module, if any."""
        name: str = self.attributes.get(SYMBOL_NAME, "")
        return name

    @property
    def references(self) -> list[str]:
        """The symbols that its declared attributes name, other than a callee."""
        return [
            x for v in self.attributes.values() if isinstance(v, _NAMING) for x in symbols_of(v)
        ]

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def type(self) -> Type:
        """The type of the first result."""
        return self.results[0].type

    @property
    def operand_types(self) -> tuple[Type, ...]:
        return tuple([operand.type for operand in self.operands])


@frozen(slots=True, eq=False)
class Block:
    """Ops in order. The last is the terminator."""

    arguments: tuple[Value, ...]
    ops: tuple[Operation, ...]

    def values(self) -> Iterator[Value]:
        """Those that it defines itself."""
        yield from self.arguments
        for op in self.ops:
            yield from op.results


@frozen(slots=True, eq=False)
class Region:
    """Blocks, of which the first is entered."""

    blocks: tuple[Block, ...] = ()

    @staticmethod
    def of(arguments: Iterable[Value], ops: Iterable[Operation]) -> Region:
        return Region((Block(tuple(arguments), tuple(ops)),))

    @property
    def entry(self) -> Block:
        if not self.blocks:
            raise IllTyped("has a region without a block")
        return self.blocks[0]

    def walk(self) -> Iterator[Operation]:
        """Every op at any depth, in the order of the text."""
        for block in self.blocks:
            for op in block.ops:
                yield op
                for region in op.regions:
                    yield from region.walk()
