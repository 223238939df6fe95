"""Float ops under a rounding mode. Terms round to nearest even, so other modes go through f64."""

from dataclasses import replace

from verify.dialects.forms import result_format
from verify.ir.errors import Unsupported
from verify.ir.text.attr_kinds import Keyword
from verify.ir.types import F64, FloatType, element_of
from verify.semantics.machine import Machine
from verify.terms.floats import Float
from verify.terms.term import ite

ROUNDING = Keyword(
    "roundingmode",
    default=None,
    since=19,
    cases=("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"),
    number_type="i32",
)
_NEAREST = (None, "to_nearest_even")


def convert(m: Machine, value: Float, mode: str | None) -> Float:
    """To the op's result type."""
    declared = element_of(m.op.type)
    assert isinstance(declared, FloatType)
    if mode in _NEAREST or value.type.width < declared.width:
        return value.convert(result_format(m))
    assert mode
    wide = value if value.type.width > declared.width else value.convert(F64)
    rounded = _narrow(wide, declared, mode).convert(result_format(m))
    if declared not in m.setup.widened:
        return rounded
    folded = value.bits.value is not None  # With excess precision it need not be rounded at all.
    unrounded = value.convert(rounded.type)
    return rounded.where(m.choose("directed", 1, value.value, guess=folded), unrounded)


def _narrow(value: Float, type: FloatType, mode: str) -> Float:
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


def _wide(m: Machine, *operands: Float) -> list[Float]:
    if operands[0].type == F64:
        raise Unsupported(f"{m.op.name} of f64 with the rounding mode {m['roundingmode']}")
    return [operand.convert(F64) for operand in operands]


def _rounded_sum(m: Machine, a: Float, b: Float) -> Float:
    """An inexact sum in f64 is moved to its odd neighbour, which rounds as the exact one does."""
    total = -(-a - b) if m["roundingmode"] == "downward" else a + b  # There, x - x is -0.
    b_part = total - a
    error = (a - (total - b_part)) + (b - b_part)
    inexact_and_even = (error.lt(0.0) | error.gt(0.0)) & ~total.value.extract(0, 1)
    neighbour = ite(error.lt(0.0) ^ total.lt(0.0), total.value - 1, total.value + 1)
    return convert(m, Float(neighbour, F64).where(inexact_and_even, total), m["roundingmode"])


def add(m: Machine, a: Float, b: Float) -> Float:
    return a + b if m["roundingmode"] in _NEAREST else _rounded_sum(m, *_wide(m, a, b))


def multiply(m: Machine, a: Float, b: Float) -> Float:
    """A product is exact in f64."""
    if m["roundingmode"] in _NEAREST:
        return a * b
    a, b = _wide(m, a, b)
    return convert(m, a * b, m["roundingmode"])


def divide(m: Machine, a: Float, b: Float) -> Float:
    """f64 is too fine to round an inexact quotient onto a narrow float, or onto a tie."""
    if m["roundingmode"] in _NEAREST:
        return a / b
    a, b = _wide(m, a, b)
    return convert(m, a / b, m["roundingmode"])


def fma(m: Machine, a: Float, b: Float, c: Float) -> Float:
    if m["roundingmode"] in _NEAREST:
        return a.fma(b, c)
    a, b, c = _wide(m, a, b, c)
    return _rounded_sum(m, a * b, c)
