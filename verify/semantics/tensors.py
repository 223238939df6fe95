"""Tensors: sizes, and a function from index to element. A huge one costs what a small one does."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from functools import cache
from itertools import product
from math import prod

from verify.ir.types import TensorType, lane_count
from verify.records import dataclass, frozen
from verify.semantics.lanes import Lanes, parts
from verify.semantics.machine import Machine
from verify.terms.term import Term, all_of, const, variable

Index = tuple[Term, ...]

MAX_LISTED = 1024
"""Up to this many lanes, a static tensor is handled element by element."""


def is_listed(type: TensorType) -> bool:
    return type.is_static and lane_count(type) <= MAX_LISTED


def every_index(m: Machine, shape: Sequence[int]) -> Iterator[Index]:
    return product(*([m.index(i) for i in range(size)] for size in shape))


def probe(m: Machine, rank: int) -> Index:
    """An arbitrary index, to learn what computing an element may do."""
    return tuple(variable(f"probe{axis}", m.setup.index_width) for axis in range(rank))


def delinear(position: Term, sizes: Index) -> Index:
    """The index of a position in row-major order."""
    index = []
    for size in reversed(sizes[1:]):
        index.append(position.urem(size))
        position = position.udiv(size)
    return (position, *reversed(index)) if sizes else ()


@frozen(eq=False)
class Tensor:
    """`at` gives an element's lanes. It must not mind an index that is out of range."""

    sizes: Index
    at: Callable[[Index], Lanes]

    @staticmethod
    def of(sizes: Index, at: Callable[[Index], Lanes]) -> Tensor:
        """Remembers each element, so that a chain of ops is not walked twice."""
        return Tensor(sizes, cache(at))

    @staticmethod
    def from_lanes(m: Machine, type: TensorType, lanes: Lanes) -> Tensor:
        """A static tensor. The lanes of a single element fill it all."""
        sizes = tuple(m.index(size) for size in type.shape)
        elements = parts(lanes or m.undefined(type.element), lane_count(type.element))

        def at(index: Index) -> Lanes:
            position = m.index(0)
            for size, coordinate in zip(sizes, index, strict=True):
                position = position * size + coordinate
            return m.pick(position, elements)

        return Tensor.of(sizes, at)

    def contains(self, index: Index) -> Term:
        return all_of(i.ult(size) for i, size in zip(index, self.sizes, strict=True))

    def lanes(self, shape: tuple[int, ...]) -> Lanes:
        """All lanes, given the static shape."""
        if not prod(shape):
            return ()
        axes = [
            [const(i, s.width) for i in range(n)] for n, s in zip(shape, self.sizes, strict=True)
        ]
        return tuple(lane for index in product(*axes) for lane in self.at(index))


@dataclass(eq=False)
class Elements:
    """Elements that are made up as they are read, and are the same wherever the indices are."""

    m: Machine
    make: Callable[[Index], Lanes]
    read: dict[Index, Lanes] = field(default_factory=dict)
    _made: list[tuple[Index, Lanes]] = field(default_factory=list)
    _made_at_unknown: list[tuple[Index, Lanes]] = field(default_factory=list)

    def at(self, index: Index) -> Lanes:
        if index not in self.read:
            self.m.budget.spend()
            lanes = made = self.make(index)
            known = all(coordinate.value is not None for coordinate in index)
            for earlier, seen in reversed(self._made_at_unknown if known else self._made):
                same = all_of(a.eq(b) for a, b in zip(index, earlier, strict=True))
                lanes = self.m.select(same, seen, lanes)
            self._made.append((index, made))
            if not known:
                self._made_at_unknown.append((index, made))
            self.read[index] = lanes
        return self.read[index]
