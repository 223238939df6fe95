"""Any graph of blocks as selections and loops, since a shader may have no other branches.

The blocks stand in a row, and a register holds the place of the one that runs next. A block that
can be jumped over first checks that it is its turn, and a stretch with a jump back is a loop.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping

from verify.ir.program import Block, Region, Successor, Value
from verify.ir.types import I32, Type
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.structure import Values, branch, loop, require_carriable

Registers = dict[Hashable, Value]
"""By a source value, by a place and the number of an argument that it is passed, or by `_NEXT`."""
LowerBlock = Callable[[Block, Values], Values]
"""Gives what the terminator returns, or a condition for each of its successors but the first."""

_NEXT = "next"


def _successors(block: Block) -> tuple[Successor, ...]:
    return block.ops[-1].successors


def _in_order(region: Region) -> list[int]:
    """The blocks that can be reached, each after all that lead to it other than by a way back."""
    finished, seen = [], {0}
    path = [(0, reversed(_successors(region.entry)))]
    while path:
        number, edges = path[-1]
        if (edge := next(edges, None)) is None:
            finished.append(number)
            path.pop()
        elif edge.block not in seen:
            seen.add(edge.block)
            path.append((edge.block, reversed(_successors(region.blocks[edge.block]))))
    return finished[::-1]


class BlockRow:
    """The blocks of a region. The place past the last one takes the region's results."""

    def __init__(
        self, emit: Builder, region: Region, lowered: dict[Value, Value], lower: LowerBlock
    ):
        self.emit, self.lowered, self.lower = emit, lowered, lower
        order = _in_order(region)
        self.blocks = [region.blocks[number] for number in order]
        place, self.end = {number: at for at, number in enumerate(order)}, len(order)
        self.edges = [
            [Successor(place[number], passed) for number, passed in _successors(block)]
            or [Successor(self.end, block.ops[-1].operands)]
            for block in self.blocks
        ]
        home = {value: at for at, block in enumerate(self.blocks) for value in block.values()}
        self.shared = {
            value
            for at, block in enumerate(self.blocks)
            for op in Region((block,)).walk()
            for value in op.uses
            if home.get(value, at) != at
        }

    def run(self, arguments: Values) -> list[Value]:
        registers: Registers = {(0, n): value for n, value in enumerate(arguments)}
        furthest = 0
        for stretch in self._stretches():
            jumps = [edge.block for at in stretch for edge in self.edges[at]]
            if min(jumps) in stretch:
                self._repeat(stretch, registers)
            elif furthest > stretch.start:
                self._in_its_turn(stretch.start, registers)
            else:
                registers |= self._block(stretch.start, registers)
            furthest = max(furthest, *jumps)
        ends = [passed for edges in self.edges for to, passed in edges if to == self.end]
        if not ends:
            raise Declined("no path leads out of a region")
        return [registers[self.end, n] for n in range(len(ends[0]))]

    def _stretches(self) -> Iterator[range]:
        """Single blocks, and the longest runs of them that jumps back tie together."""
        jumps = [(edge.block, at) for at, edges in enumerate(self.edges) for edge in edges]
        tied = {at for to, origin in jumps for at in range(to, origin)}
        start = 0
        for at in range(self.end):
            if at not in tied:
                yield range(start, at + 1)
                start = at + 1

    def _written(self, at: int) -> dict[Hashable, Type]:
        """The registers that a block sets, with their source types."""
        types: dict[Hashable, Type] = {_NEXT: I32}
        types |= {x: x.type for x in self.blocks[at].values() if x in self.shared}
        for to, passed in self.edges[at]:
            types |= {(to, n): value.type for n, value in enumerate(passed)}
        return types

    def _read(self, registers: Registers, types: Mapping[Hashable, Type]) -> list[Value]:
        """One that no block has set yet is never used, and may hold anything."""
        return [registers.get(key) or self._zero(type) for key, type in types.items()]

    def _zero(self, source: Type) -> Value:
        require_carriable(type := self.emit.type(source))
        return self.emit.constant(type, 0)

    def _block(self, at: int, registers: Registers) -> Registers:
        emit, block = self.emit, self.blocks[at]
        self.lowered |= {x: value for x, value in registers.items() if isinstance(x, Value)}
        taken = self.lower(block, [registers[at, n] for n in range(len(block.arguments))])
        written: Registers = {x: self.lowered[x] for x in block.values() if x in self.shared}
        for number, (to, passed) in enumerate(self.edges[at]):
            values: Registers = {_NEXT: emit.constant(I32, to)}
            values |= {(to, n): self.lowered[value] for n, value in enumerate(passed)}
            for key, value in values.items():
                if key in written:
                    value = emit.select(taken[number - 1], value, written[key])
                written[key] = value
        return written

    def _in_its_turn(self, at: int, registers: Registers) -> None:
        types = self._written(at)
        values = branch(
            self.emit,
            self.emit.op("IEqual", registers[_NEXT], at),
            lambda: self._read(self._block(at, registers), types),
            lambda: self._read(registers, types),
        )
        registers |= zip(types, values, strict=True)

    def _repeat(self, stretch: range, registers: Registers) -> None:
        types = {key: type for at in stretch for key, type in self._written(at).items()}

        def trip(*carried: Value) -> Values:
            inner = registers | dict(zip(types, carried, strict=True))
            for at in stretch:
                self._in_its_turn(at, inner)
            return [
                self.emit.op("ULessThan", inner[_NEXT], stretch.stop),
                *map(inner.__getitem__, types),
            ]

        values = loop(self.emit, self._read(registers, types), trip, lambda *passed: passed)
        registers |= zip(types, values, strict=True)
