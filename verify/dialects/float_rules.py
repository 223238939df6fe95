"""Scalar rules on floats that several dialects share."""

from collections.abc import Callable
from dataclasses import replace
from math import nan

from verify.ir.types import FloatType, element_of
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, poison_if
from verify.terms.floats import Float
from verify.terms.term import FALSE, INPUT_BITS, TRUE, Term, const

Comparison = Callable[[Float, Float], Term]

_ORDERED: dict[str, Comparison] = {
    "eq": Float.eq,
    "gt": Float.gt,
    "ge": Float.ge,
    "lt": Float.lt,
    "le": Float.le,
    "ne": lambda a, b: a.lt(b) | a.gt(b),
}


def _unordered(a: Float, b: Float) -> Term:
    return a.is_nan | b.is_nan


def _or_unordered(comparison: Comparison) -> Comparison:
    return lambda a, b: _unordered(a, b) | comparison(a, b)


COMPARISONS: dict[str, Comparison] = {
    "false": lambda a, b: FALSE,
    **{f"o{name}": comparison for name, comparison in _ORDERED.items()},
    "ord": lambda a, b: ~_unordered(a, b),
    **{f"u{name}": _or_unordered(comparison) for name, comparison in _ORDERED.items()},
    "uno": _unordered,
    "true": lambda a, b: TRUE,
}
"""In the order of MLIR's predicate numbers."""


def in_domain(m: Machine, outside: Term, value: Float) -> Float | Poisoned:
    """A source op, whose SPIR-V counterpart is poison where `outside` holds."""
    excused = m.is_source and outside is not FALSE and m.assumes("math-domain")
    return poison_if(outside, value) if excused else value


def _extreme(m: Machine, a: Float, b: Float, *, larger: bool, either_zero: bool) -> Float:
    """Of two operands that are not NaN. -0 counts as less than +0, unless `either_zero`."""
    a, b = sorted((a, b), key=lambda operand: operand.value.key)
    first, second = (a, b) if larger else (b, a)
    zeros_differ = a.is_zero & b.is_zero & ~a.same(b)
    zero = a.like(0.0 if larger else -0.0)
    if either_zero and zeros_differ is not FALSE:
        # The two sides may compute the operands differently, but do so from the same inputs.
        inputs = const(a.value.inputs | b.value.inputs, INPUT_BITS)
        zero = (-zero).where(m.choose("zero", 1, inputs, zero.bits.ne(0)), zero)
    return replace(zero.where(zeros_differ, b.where(first.lt(second), a)), computed=True)


def propagating(m: Machine, a: Float, b: Float, *, larger: bool) -> Float:
    """IEEE maximum and minimum: NaN if either operand is."""
    either_zero = m.is_source and m.assumes("zero-sign")
    result = _extreme(m, a, b, larger=larger, either_zero=either_zero)
    return a.like(nan).where(_unordered(a, b), result)


def dropping(m: Machine, a: Float, b: Float, *, larger: bool) -> Float:
    """IEEE maxNum and minNum: the other operand if one is NaN, and either zero."""
    return b.where(a.is_nan, a.where(b.is_nan, _extreme(m, a, b, larger=larger, either_zero=True)))


def maximum(m: Machine, a: Float, b: Float) -> Float:
    return propagating(m, a, b, larger=True)


def minimum(m: Machine, a: Float, b: Float) -> Float:
    return propagating(m, a, b, larger=False)


def maxnum(m: Machine, a: Float, b: Float) -> Float:
    return dropping(m, a, b, larger=True)


def minnum(m: Machine, a: Float, b: Float) -> Float:
    return dropping(m, a, b, larger=False)


def from_int(m: Machine, value: Term, *, signed: bool) -> Float:
    type = element_of(m.op.type)
    converted = Float.from_int(value, m.format(type), signed=signed)
    return replace(
        converted, computed=type in m.setup.widened
    )  # So that it may be rounded further.


def narrow(value: Float, type: FloatType, mode: str) -> Float:
    """Round `downward`, `upward`, `toward_zero` or `to_nearest_away`."""
    size, negative = abs(value), value.lt(0.0)
    nearest = size.convert(type)
    # Neighbouring magnitudes have neighbouring bits, up to and including infinity.
    below = Float(nearest.bits - nearest.convert(value.type).gt(size).zext(type.width), type)
    above = Float(nearest.bits + nearest.convert(value.type).lt(size).zext(type.width), type)
    tie = (size - below.convert(value.type)).eq(above.convert(value.type) - size)
    rounded = {
        "downward": above.where(negative, below),
        "upward": below.where(negative, above),
        "toward_zero": below,
        "to_nearest_away": above.where(tie, nearest),
    }[mode]
    return replace((-rounded).where(negative | value.same(-0.0), rounded), computed=True)
