"""Of programs drawn for a pattern, those with its root beside the ops in its name, in many ways."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from strategies.draft import is_constant

_LINE = re.compile(r"^( *)(?:(%[%\w, ]+) = )?([a-z]+\.[\w.]+)(.*)", re.MULTILINE)
_VALUE = re.compile(r"%\w+")
_IDENTITY = re.compile(r" (?:dense<)?(-?1|0|true|false)(?:\.0)?(?:>| |$)")
_SHAPE = re.compile(r"(vector|tensor|memref)<((?:[\d?]+x)*)")


class Approach(NamedTuple):
    """How a program comes to a root op. `traits` are what a pattern might ask of it there."""

    nearness: float
    traits: frozenset[object] = frozenset()


class _Lines:
    """The ops of a generated text, by their numbers."""

    def __init__(self, text: str) -> None:
        lines = _LINE.findall(text)
        self.depths = [len(indent) for indent, *_ in lines]
        self.ops = [op for _, _, op, _ in lines]
        self.rests = [rest for *_, rest in lines]
        self.operands = [_VALUE.findall(rest) for rest in self.rests]
        makers = {x: n for n, (_, results, *_) in enumerate(lines) for x in _VALUE.findall(results)}
        self.feeders = [[makers.get(x) for x in operands] for operands in self.operands]
        self.constants = {n for n, op in enumerate(self.ops) if is_constant(op)}
        self.folded = {
            n
            for n, each in enumerate(self.feeders)
            if each and self.constants.issuperset(each) and not self.rests[n].endswith("{")
        }

    def _within(self, at: int) -> range:
        later = range(at + 1, len(self.ops))
        end = next((n for n in later if self.depths[n] <= self.depths[at]), len(self.ops))
        return range(at + 1, end)

    def nearness(self, at: int, named: Sequence[str]) -> float:
        """A named op counts most if it shares a value with the root or is in it.

        A constant counts from one op further away too. An op on constants alone is folded at once.
        """
        ops, feeders, constants = self.ops, self.feeders, self.constants
        near = {n for n in feeders[at] if n is not None}.union(self._within(at))
        near |= {n for n, each in enumerate(feeders) if at in each}
        near |= {n for each in near for n in feeders[each] if n is not None and n in constants}
        names = {ops[n] for n in near - self.folded - {at}}
        elsewhere = {op for n, op in enumerate(ops) if n != at and n not in constants}
        found = sum(1 if op in names else (op in elsewhere) / 2 for op in named)
        return found - (at in self.folded)

    def _kind(self, at: int | None) -> str:
        if at in self.constants and (identity := _IDENTITY.match(self.rests[at])):
            return identity[1]
        return "" if at is None else self.ops[at]

    def traits(self, at: int) -> Iterator[object]:
        feeders = self.feeders[at]
        yield tuple(map(self._kind, feeders))
        values = list(self.operands[at])
        for place, n in enumerate(feeders):
            if n is not None and n not in self.constants:
                yield place, self.ops[n], frozenset(map(self._kind, self.feeders[n]))
                values += self.operands[n]
        yield "shared", len(values) - len(set(values))
        for kind, dims in _SHAPE.findall(self.rests[at]):
            yield kind, dims.count("x"), "?" in dims
            yield "empty", "0" in dims.split("x")
        outer = (n for n in reversed(range(at)) if self.depths[n] < self.depths[at])
        yield "in", self._kind(next(outer, None))
        yield from (("has", self.ops[n]) for n in self._within(at) if self.rests[n].endswith("{"))


def approach(text: str, root: str, named: Sequence[str]) -> Approach:
    """At the nearest of the roots in a generated text."""
    lines = _Lines(text)
    roots = {at: lines.nearness(at, named) for at, op in enumerate(lines.ops) if op == root}
    best = max(roots.values(), default=-1)
    traits = (trait for at in roots if roots[at] == best for trait in lines.traits(at))
    return Approach(best, frozenset(traits))


def nearest(texts: Iterable[str], root: str, named: Sequence[str], count: int) -> list[str]:
    """Among equally near ones, each next one adds most to the traits of those before it."""
    left, shown, chosen = {x: approach(x, root, named) for x in texts}, Counter[object](), []

    def worth(text: str) -> tuple[float, float]:
        nearness, traits = left[text]
        return nearness, sum(4.0 ** -shown[trait] for trait in traits)

    for _ in range(min(count, len(left))):
        chosen.append(max(left, key=worth))
        shown.update(left.pop(chosen[-1]).traits)
    return chosen
