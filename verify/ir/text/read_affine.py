"""Reading affine expressions, maps and integer sets."""

import operator
from collections.abc import Callable

from verify.ir.affine import (
    AffineMap,
    Binary,
    Constraint,
    Dim,
    Expression,
    IntegerSet,
    Sym,
    is_symbolic,
)
from verify.ir.text.cursor import WORD, Cursor
from verify.ir.text.regex import Regex

Leaf = Callable[[], Dim | Sym]
"""Reads a name or an operand, and gives the input that it stands for."""

_SIGN = Regex(r"\+|-(?!>)")
_FACTOR = Regex(r"\*|(?:floordiv|ceildiv|mod)(?![\w$.])")
_NUMBER = Regex(r"0x[0-9a-fA-F]{1,40}|[0-9]{1,40}")
_LOWEST = Regex(rf"-\s*{2**63}\b")
_RELATION = Regex(r"[<>=]\s*=")
_RANGE = range(-(2**63), 2**63)
_FOLDS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
    "mod": operator.mod,
}


def read_map(cursor: Cursor) -> AffineMap:
    """What follows the word `affine_map`."""
    cursor.open("<")
    map = read_bare_map(cursor)
    cursor.close(">")
    return map


def read_bare_map(cursor: Cursor) -> AffineMap:
    dims, symbols, leaf = _inputs(cursor)
    cursor.expect("->")
    results = cursor.enclosed("(", lambda: read_expression(cursor, leaf))
    return AffineMap(dims, symbols, tuple(results))


def read_set(cursor: Cursor) -> IntegerSet:
    """What follows the word `affine_set`."""

    def constraint() -> Constraint:
        left = read_expression(cursor, leaf)
        relation = cursor.need(_RELATION, "'==', '>=' or '<='")[0]
        right = read_expression(cursor, leaf)
        if relation == "<":
            left, right = right, left
        difference = left if right == 0 else _combine("+", left, _combine("*", right, -1))
        return Constraint(difference, "==" if relation == "=" else ">=")

    cursor.open("<")
    dims, symbols, leaf = _inputs(cursor)
    cursor.expect(":")
    constraints = cursor.enclosed("(", constraint)
    cursor.close(">")
    return IntegerSet(dims, symbols, tuple(constraints))


def _inputs(cursor: Cursor) -> tuple[int, int, Leaf]:
    named: dict[str, Dim | Sym] = {}

    def declare(kind: type[Dim] | type[Sym], first: int) -> None:
        at, name = cursor.at, cursor.need(WORD, "a name")
        if name in named:
            raise cursor.fail(f"redefinition of '{name}'", at)
        named[name] = kind(len(named) - first)

    def leaf() -> Dim | Sym:
        at, name = cursor.at, cursor.need(WORD, "an affine expression")
        if name not in named:
            raise cursor.fail(f"use of the undeclared name '{name[:40]}'", at)
        return named[name]

    dims = len(cursor.enclosed("(", lambda: declare(Dim, 0)))
    if cursor.sees("["):
        cursor.enclosed("[", lambda: declare(Sym, dims))
    return dims, len(named) - dims, leaf


def read_expression(cursor: Cursor, leaf: Leaf) -> Expression:
    """Each operator counts as a level of nesting, since it makes the tree deeper."""
    depth, total = cursor.depth, _product(cursor, leaf)
    while sign := cursor.take(_SIGN):
        _deepen(cursor)
        term = _product(cursor, leaf)
        # MLIR prints a negative addend or factor by its negation, and the lowest is its own.
        factor = term.right if isinstance(term, Binary) and term.operator == "*" else term
        is_added = sign == "+" or factor == _RANGE.start
        total = _combine("+", total, term if is_added else _combine("*", term, -1))
    cursor.depth = depth
    return total


def _product(cursor: Cursor, leaf: Leaf) -> Expression:
    depth, left = cursor.depth, _operand(cursor, leaf)
    while factor := cursor.take(_FACTOR):
        _deepen(cursor)
        at, right = cursor.at, _operand(cursor, leaf)
        if not (is_symbolic(right) or (factor == "*" and is_symbolic(left))):
            raise cursor.fail(f"this operand of '{factor}' is not affine: it has a dimension", at)
        left = _combine(factor, left, right)
    cursor.depth = depth
    return left


def _operand(cursor: Cursor, leaf: Leaf) -> Expression:
    at = cursor.at
    if cursor.take(_LOWEST):  # MLIR prints it, but cannot read it back.
        return _RANGE[0]
    if cursor.accept("-"):
        _deepen(cursor)
        return _combine("*", _operand(cursor, leaf), -1)
    if cursor.sees("("):
        cursor.open("(")
        inner = read_expression(cursor, leaf)
        cursor.close(")")
        return inner
    if digits := cursor.take(_NUMBER):
        number = int(digits, 16 if "x" in digits else 10)
        if number not in _RANGE:
            raise cursor.fail(f"{digits} is too large for an index", at)
        return number
    return leaf()


def _deepen(cursor: Cursor) -> None:
    cursor.depth += 1
    cursor.reach(cursor.depth)


def _combine(operator: str, left: Expression, right: Expression) -> Expression:
    """Numbers fold, unless the result has no spelling or the divisor is below 1."""
    if isinstance(left, int) and isinstance(right, int) and (right > 0 or operator in "+*"):
        folded = _FOLDS[operator](left, right)
        if abs(folded) in _RANGE:
            return folded
    return Binary(operator, left, right)
