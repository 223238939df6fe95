"""The `math` dialect."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from math import inf

from verify.dialects import float_rules, integer_rules, rounding
from verify.dialects.forms import (
    FASTMATH,
    is_float,
    is_integer,
    predicate,
    require_kind,
    require_same,
    same_type,
)
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE
from verify.ir.types import I1, with_element
from verify.semantics.definition import Dialect
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, poison_if
from verify.terms.floats import Float
from verify.terms.term import Term, ite

dialect = Dialect(traits=PURE)
elementwise = dialect.elementwise

UNARY, BINARY, TERNARY = (same_type(count, is_float).having(FASTMATH) for count in (1, 2, 3))

_FUNCTIONS_SINCE = {
    13: "atan atan2 cos exp exp2 expm1 log log10 log1p log2 rsqrt sin tanh",
    14: "erf",
    15: "tan",
    16: "cbrt",
    18: "acos acosh asin asinh atanh cosh sinh",
    21: "erfc",
}


def _function(name: str) -> Callable[..., Float]:
    return lambda m, first, *others: first.apply(name, *others)


for _since, _names in _FUNCTIONS_SINCE.items():
    for _name in _names.split():
        _form = BINARY if _name == "atan2" else UNARY
        elementwise(f"math.{_name}", _form, since=_since)(_function(_name))

elementwise("math.powf", BINARY)(lambda m, x, y: x.apply("pow", y))
elementwise("math.absf", UNARY, was=[("math.abs", 15), ("absf", 13)])(lambda m, x: abs(x))
elementwise("math.ceil", UNARY, was=[("ceilf", 13)])(lambda m, x: x.round("RTP"))
elementwise("math.floor", UNARY, was=[("floorf", 13)])(lambda m, x: x.round("RTN"))
elementwise("math.round", UNARY, since=15)(lambda m, x: x.round("RNA"))
elementwise("math.roundeven", UNARY, since=16)(lambda m, x: x.round("RNE"))
elementwise("math.trunc", UNARY, since=16)(lambda m, x: x.round("RTZ"))
elementwise("math.copysign", BINARY, was=[("copysign", 13)])(float_rules.copysign)

_FMA = same_type(3, is_float).having(replace(rounding.ROUNDING, since=24), FASTMATH)
elementwise("math.fma", _FMA, was=[("fmaf", 13)])(rounding.fma)
elementwise("math.sqrt", UNARY)(lambda m, x: x.sqrt())


def _pair_typing(op: Operation) -> None:
    UNARY.typing(op)
    require_same(op.type, op.results[1].type)


_PAIR = Form("$0 $attrs : $T0", _pair_typing, 1, 2, infer=lambda op: [op.operands[0].type] * 2)


@elementwise("math.sincos", _PAIR.having(FASTMATH), since=22)
def sincos(m: Machine, x: Float) -> tuple[Float, Float]:
    return x.apply("sin"), x.apply("cos")


_CLAMP = replace(TERNARY, template="$0 to [$1, $2] $fastmath $attrs : $R")


@elementwise("math.clampf", _CLAMP, since=22)
def clampf(m: Machine, x: Float, low: Float, high: Float) -> Poisoned:
    return poison_if(low.gt(high), float_rules.maximum(m, float_rules.minimum(m, x, high), low))


_CLASS = replace(predicate(1, is_float).having(FASTMATH), older=(("$0 $attrs : $T0", 23),))

elementwise("math.isnan", _CLASS, since=21)(lambda m, x: x.is_nan)
elementwise("math.isinf", _CLASS, since=21)(lambda m, x: x.is_infinite)
elementwise("math.isfinite", _CLASS, since=21)(lambda m, x: abs(x).lt(inf))
elementwise("math.isnormal", _CLASS, since=21)(float_rules.is_normal)


def _power_typing(op: Operation) -> None:
    base, power = op.operand_types
    require_same(op.type, base)
    require_kind(base, is_float)
    require_kind(power, is_integer)
    require_same(with_element(base, I1), with_element(power, I1))


_POWER = Form("$0, $1 $attrs : $T0, $T1", _power_typing, 2, infer=lambda op: [op.operands[0].type])

elementwise("math.fpowi", _POWER.having(FASTMATH), since=16)(float_rules.integer_power)

_INTEGER = same_type(1, is_integer)

elementwise("math.absi", _INTEGER, since=16)(lambda m, x: abs(x))
elementwise("math.ctlz", _INTEGER, since=14)(lambda m, x: integer_rules.leading_zeros(x))
elementwise("math.cttz", _INTEGER, since=14)(lambda m, x: integer_rules.trailing_zeros(x))
elementwise("math.ctpop", _INTEGER, since=14)(lambda m, x: integer_rules.population(x))


@elementwise("math.ipowi", same_type(2, is_integer), since=16)
def ipowi(m: Machine, base: Term, power: Term) -> Term:
    """A negative power is one divided by the positive one, rounded towards zero."""
    dividend, exponent = m.operands
    by_zero = (base.eq(0) | dividend.poison) & (power.is_negative | exponent.poison)
    m.undefined_if(by_zero, "zero to a negative power")

    def step(result: Term, bit: int) -> Term:
        return result * result * ite(power.extract(bit, 1), base, 1)

    result = reduce(step, reversed(range(power.width)), base.like(1))
    return ite(power.is_negative & abs(base).ne(1), base.like(0), result)
