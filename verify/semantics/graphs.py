"""The order in which the blocks of a region run, and the values that travel between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.ir.program import Block, Region, Value


class Cycle(NamedTuple):
    """Blocks that reach each other. A trip starts at `head`, which is the first of `order`."""

    head: int
    order: Sequence[int | Cycle]
    members: frozenset[int]


class Schedule(NamedTuple):
    """In `order`, every branch goes forwards, or back to the head of a cycle that it is in.

    A value from inside a cycle depends on the trip, so an edge into a block that needs it
    carries it like an argument: those are the block's `live` values.
    """

    order: Sequence[int | Cycle]
    live: Sequence[Sequence[Value]]


def schedule(region: Region) -> Schedule:
    """Blocks that no branch reaches are left out. A cycle may have several entries."""
    edges = [[edge.block for edge in block.ops[-1].successors] for block in region.blocks]
    sources: list[list[int]] = [[] for _ in edges]
    for number, ends in enumerate(edges):
        for end in ends:
            sources[end].append(number)
    order = _nested(_reverse_postorder(edges), sources)
    cyclic = sorted(x for part in order if isinstance(part, Cycle) for x in part.members)
    return Schedule(order, _live(region.blocks, cyclic, sources))


def _reverse_postorder(edges: Sequence[Sequence[int]]) -> list[int]:
    order, seen, stack = [], {0}, [(0, reversed(edges[0]))]
    while stack:
        block, ends = stack[-1]
        end = next((end for end in ends if end not in seen), None)
        if end is None:
            order.append(block)
            stack.pop()
        else:
            seen.add(end)
            stack.append((end, reversed(edges[end])))
    return order[::-1]


def _nested(blocks: Sequence[int], sources: Sequence[Sequence[int]]) -> list[int | Cycle]:
    """As in Kosaraju's algorithm, the first block left is in a cycle with all that reach it."""
    order: list[int | Cycle] = []
    left = set(blocks)
    for head in blocks:
        if head not in left:
            continue
        if left.isdisjoint(sources[head]):
            left.remove(head)
            order.append(head)
            continue
        members, unvisited = set(), [head]
        while unvisited:
            if (block := unvisited.pop()) in left:
                left.remove(block)
                members.add(block)
                unvisited += sources[block]
        inner = _nested([x for x in blocks if x in members and x != head], sources)
        order.append(Cycle(head, [head, *inner], frozenset(members)))
    return order


def _live(
    blocks: Sequence[Block], cyclic: Sequence[int], sources: Sequence[Sequence[int]]
) -> list[list[Value]]:
    home = {value: number for number in cyclic for value in blocks[number].values()}
    live: list[dict[Value, None]] = [{} for _ in blocks]
    for number, block in enumerate(blocks if home else ()):
        for value in filter(home.__contains__, _used(block)):
            unvisited = [number]
            while unvisited:
                user = unvisited.pop()
                if user != home[value] and value not in live[user]:
                    live[user][value] = None
                    unvisited += sources[user]
    return [list(values) for values in live]


def _used(block: Block) -> Iterator[Value]:
    for op in Region((block,)).walk():
        yield from op.operands
        for successor in op.successors:
            yield from successor.operands
