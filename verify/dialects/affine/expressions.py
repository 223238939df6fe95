"""What affine expressions compute: exact integers.

In a source, any step that does not fit in `index` gives poison. In a target only a result that
does not fit does, since simplifying reorders sums.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from verify.dialects.integer_rules import wraps
from verify.ir.affine import AffineMap, Binary, Dim, Expression, IntegerSet, Sym, leaves
from verify.ir.errors import Unsupported
from verify.ir.types import INDEX, Type
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.ranges import bounds
from verify.semantics.scalars import Poisoned, apply
from verify.terms.term import FALSE, TRUE, Term, any_of, const, ite

_MAX_WIDTH = 1024
_WRAPPING = {"+": Term.__add__, "*": Term.__mul__}

Inputs = dict[Dim | Sym, Term]


def floordiv(a: Term, b: Term) -> Term:
    """Here and below the divisor is positive."""
    if b.value and b.value.bit_count() == 1:
        return a.ashr(b.value.bit_length() - 1)
    quotient = ite(a.is_negative, a.like(-1) - a, a).sdiv(b)
    return ite(a.is_negative, a.like(-1) - quotient, quotient)


def ceildiv(a: Term, b: Term) -> Term:
    quotient = ite(a.sle(0), -a, a - 1).udiv(b)
    return ite(a.sle(0), -quotient, quotient + 1)


def mod(a: Term, b: Term) -> Term:
    if b.value and b.value.bit_count() == 1:
        return a & b - 1
    remainder = a.srem(b)
    return ite(remainder.is_negative, remainder + b, remainder)


_OPERATORS = {**_WRAPPING, "floordiv": floordiv, "ceildiv": ceildiv, "mod": mod}


def overflows(operator: str, a: Term, b: Term) -> Term:
    """Whether a sum or a product leaves the signed range."""
    x, y = bounds(a, True), bounds(b, True)
    ends = [i + j if operator == "+" else i * j for i in x for j in y]
    if not max(max(ends), ~min(ends)) >> a.width - 1:
        return FALSE
    return wraps(_WRAPPING[operator], a, b, signed=True)


class Checked(NamedTuple):
    """A value at the index's width. It is the exact one unless it has `overflowed` on the way."""

    bits: Term
    overflowed: Term = FALSE

    def combined(self, operator: str, other: "Checked") -> "Checked":
        own = overflows(operator, self.bits, other.bits) if operator in _WRAPPING else FALSE
        bits = _OPERATORS[operator](self.bits, other.bits)
        return Checked(bits, self.overflowed | other.overflowed | own)


def number(m: Machine, value: int) -> Checked:
    fits = not max(value, ~value) >> m.setup.index_width - 1
    return Checked(m.index(value), FALSE if fits else TRUE)


def exact(expression: Expression, inputs: Inputs) -> Term:
    """Signed, and as wide as it needs to be."""
    if isinstance(expression, int):
        return const(expression, expression.bit_length() + 1)
    if not isinstance(expression, Binary):
        return inputs[expression]
    a, b = exact(expression.left, inputs), exact(expression.right, inputs)
    operator = expression.operator
    width = a.width + b.width if operator == "*" else max(a.width, b.width) + (operator == "+")
    if width > _MAX_WIDTH:
        raise Unsupported(f"an affine expression of over {_MAX_WIDTH:,} bits")
    return _OPERATORS[operator](a.sext(width), b.sext(width))


def _stepwise(m: Machine, expression: Expression, inputs: Inputs) -> Checked:
    if isinstance(expression, int):
        return number(m, expression)
    if not isinstance(expression, Binary):
        return Checked(inputs[expression])
    a, b = _stepwise(m, expression.left, inputs), _stepwise(m, expression.right, inputs)
    if expression.operator not in _WRAPPING:
        lanes = dict(zip(inputs, m.operands, strict=True))
        poison = any_of(lanes[x].poison for x in leaves(expression.right) if not isinstance(x, int))
        if m.is_source or b.overflowed is FALSE:
            bad = b.bits.slt(1) | b.overflowed
        else:
            bad = exact(expression.right, inputs).sle(0)
        m.undefined_if(bad | poison, "a divisor or modulus that is below 1, or poison")
    return a.combined(expression.operator, b)


def _result(
    m: Machine, expressions: Sequence[Expression], inputs: Inputs, finish: Callable[..., Term]
) -> Poisoned:
    steps = [_stepwise(m, expression, inputs) for expression in expressions]
    bits, overflowed = finish(*(x.bits for x in steps)), any_of(x.overflowed for x in steps)
    if m.is_source or m.setup.as_source or overflowed is FALSE:
        return Poisoned(overflowed, bits)
    values = [exact(expression, inputs) for expression in expressions]
    width = max(m.setup.index_width, *(value.width for value in values))
    true = finish(*(value.sext(width) for value in values))
    low = true.zext(bits.width)
    wraps_alike = len(expressions) == 1 and bits.width > 1 and _is_polynomial(expressions[0])
    fits = low.sext(true.width).eq(true)
    return Poisoned(overflowed & ~fits, bits if wraps_alike else ite(overflowed, low, bits))


def _is_polynomial(expression: Expression) -> bool:
    if not isinstance(expression, Binary):
        return True
    sides = expression.left, expression.right
    return expression.operator in _WRAPPING and all(map(_is_polynomial, sides))


def evaluate(
    m: Machine,
    over: AffineMap | IntegerSet,
    expressions: Sequence[Expression],
    operands: Sequence[Lanes],
    finish: Callable[..., Term] = lambda value: value,
    type: Type = INDEX,
) -> Lanes:
    """`finish` of the expressions' values, which it takes at any one width."""
    used = dict.fromkeys(x for each in expressions for x in leaves(each) if not isinstance(x, int))
    lanes: list[Lane] = [operands[x.position + over.dims * isinstance(x, Sym)][0] for x in used]

    def rule(m: Machine, *values: Term) -> Poisoned:
        return _result(m, expressions, dict(zip(used, values, strict=True)), finish)

    return tuple(apply(m, rule, lanes, [INDEX] * len(lanes), [type]))


def results_of(m: Machine, map: AffineMap, operands: Sequence[Lanes]) -> list[Lanes]:
    return [evaluate(m, map, [result], operands) for result in map.results]


def least(first: Term, *others: Term) -> Term:
    for other in others:
        first = ite(first.slt(other), first, other)
    return first


def greatest(first: Term, *others: Term) -> Term:
    for other in others:
        first = ite(first.slt(other), other, first)
    return first
