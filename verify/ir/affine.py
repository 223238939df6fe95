"""Affine expressions, maps and integer sets. `str` gives an attribute's text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.records import frozen


@frozen(slots=True)
class Dim:
    position: int


@frozen(slots=True)
class Sym:
    position: int


@frozen(slots=True)
class Binary:
    """As in MLIR, `a - b` is `a + b * -1`."""

    operator: str  # +, *, floordiv, ceildiv or mod
    left: Expression
    right: Expression


Expression = int | Dim | Sym | Binary


def leaves(expression: Expression) -> Iterator[int | Dim | Sym]:
    if isinstance(expression, Binary):
        yield from leaves(expression.left)
        yield from leaves(expression.right)
    else:
        yield expression


def is_symbolic(expression: Expression) -> bool:
    """Whether it depends on no dimension."""
    return not any(isinstance(leaf, Dim) for leaf in leaves(expression))


def spell_expression(expression: Expression, dims: Sequence[str], symbols: Sequence[str]) -> str:
    def spell(part: Expression, tight: bool = False) -> str:
        if isinstance(part, Dim | Sym):
            return (dims if isinstance(part, Dim) else symbols)[part.position]
        if isinstance(part, int):
            return str(part)
        text = f"{spell(part.left, part.operator != '+')} {part.operator} {spell(part.right, True)}"
        return f"({text})" if tight else text

    return spell(expression)


@frozen(slots=True)
class _OverInputs:
    dims: int
    symbols: int

    @property
    def inputs(self) -> int:
        return self.dims + self.symbols

    def _spell(self, expression: Expression) -> str:
        return spell_expression(expression, _names("d", self.dims), _names("s", self.symbols))

    def _head(self) -> str:
        symbols = f"[{', '.join(_names('s', self.symbols))}]" if self.symbols else ""
        return f"({', '.join(_names('d', self.dims))}){symbols}"


def _names(letter: str, count: int) -> list[str]:
    return [f"{letter}{number}" for number in range(count)]


@frozen(slots=True)
class AffineMap(_OverInputs):
    results: tuple[Expression, ...]

    @staticmethod
    def identity(rank: int) -> AffineMap:
        return AffineMap(rank, 0, tuple(map(Dim, range(rank))))

    @property
    def axes(self) -> tuple[int | None, ...]:
        """The dimension that each result selects, or None where it is no plain dimension."""
        return tuple(x.position if isinstance(x, Dim) else None for x in self.results)

    def __str__(self) -> str:
        return f"affine_map<{self._head()} -> ({', '.join(map(self._spell, self.results))})>"


class Constraint(NamedTuple):
    expression: Expression
    relation: str  # to zero: == or >=


@frozen(slots=True)
class IntegerSet(_OverInputs):
    constraints: tuple[Constraint, ...]

    def __str__(self) -> str:
        rules = (f"{self._spell(left)} {relation} 0" for left, relation in self.constraints)
        return f"affine_set<{self._head()} : ({', '.join(rules)})>"
