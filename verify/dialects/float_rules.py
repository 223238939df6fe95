"""Scalar rules on floats that several dialects share."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, nan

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
    """SPIR-V leaves an op's result undefined outside its domain. Devices mostly follow IEEE."""
    return value if outside is FALSE or m.assumes("math-domain") else poison_if(outside, value)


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


def _number(m: Machine, a: Float, b: Float, *, larger: bool) -> Float:
    """IEEE maximumNumber and minimumNumber: the other operand if one is NaN, and -0 below +0."""
    either_zero = "nsz" in m.op.attributes.get("fastmath", ())
    either_zero = either_zero or (m.is_source and m.assumes("zero-sign"))
    result = _extreme(m, a, b, larger=larger, either_zero=either_zero)
    return b.where(a.is_nan, a.where(b.is_nan, result))


def maximumnum(m: Machine, a: Float, b: Float) -> Float:
    return _number(m, a, b, larger=True)


def minimumnum(m: Machine, a: Float, b: Float) -> Float:
    return _number(m, a, b, larger=False)


def maximum(m: Machine, a: Float, b: Float) -> Float:
    return propagating(m, a, b, larger=True)


def minimum(m: Machine, a: Float, b: Float) -> Float:
    return propagating(m, a, b, larger=False)


def maxnum(m: Machine, a: Float, b: Float) -> Float:
    return dropping(m, a, b, larger=True)


def minnum(m: Machine, a: Float, b: Float) -> Float:
    return dropping(m, a, b, larger=False)


def clamp_number(m: Machine, x: Float, low: Float, high: Float) -> Poisoned:
    return poison_if(low.gt(high), minnum(m, maxnum(m, x, low), high))


def from_int(m: Machine, value: Term, *, signed: bool) -> Float:
    type = element_of(m.op.type)
    converted = Float.from_int(value, m.format(type), signed=signed)
    return replace(
        converted, computed=type in m.setup.widened
    )  # So that it may be rounded further.


def smallest_normal(m: Machine) -> float:
    """Of the operand's declared type. Its value may be held in a wider format."""
    type = element_of(m.op.operands[0].type)
    assert isinstance(type, FloatType)
    exponent_bits = type.width - type.fraction - 1
    return float(2.0 ** (2 - 2 ** (exponent_bits - 1)))


def is_normal(m: Machine, x: Float) -> Term:
    return abs(x).ge(smallest_normal(m)) & abs(x).lt(inf)


def copysign(m: Machine, size: Float, sign: Float) -> Float:
    return (-abs(size)).where(sign.sign_bit, abs(size))


def integer_power(m: Machine, base: Float, power: Term) -> Float:
    exponent = Float.from_int(power, base.type, signed=True)
    result = base.apply("pow", exponent)
    lost_parity = power.extract(0, 1) & abs(exponent).ge(2.0 ** (base.type.fraction + 1))
    return (-result).where(lost_parity & (base.lt(0.0) | base.same(-0.0)), result)
