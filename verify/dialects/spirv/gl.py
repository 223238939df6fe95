"""The GLSL.std.450 instructions. What the specification leaves undefined is poison."""

from collections.abc import Callable
from math import nan

from verify.dialects import float_rules, integer_rules
from verify.dialects.float_rules import in_domain
from verify.dialects.spirv import floats, integers
from verify.dialects.spirv.forms import is_integer, new_dialect, same_type
from verify.ir.text.syntax import OLDEST
from verify.ir.types import F16, F32, I32, Type
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, poison_if
from verify.terms.floats import Float
from verify.terms.term import FALSE, Term, ite

dialect = new_dialect()
elementwise = dialect.elementwise


def _is_narrow_float(type: Type) -> bool:
    return type in (F16, F32)


def _function(
    name: str, outside: Callable[[Float], Term] = lambda x: FALSE, since: int = OLDEST
) -> None:
    @elementwise(f"spirv.GL.{name}", same_type(1, _is_narrow_float), since=since)
    def rule(m: Machine, x: Float) -> Float | Poisoned:
        return in_domain(m, outside(x), x.apply(name.lower()))


for _name in ("Sin", "Cos", "Tan", "Atan", "Sinh", "Cosh", "Tanh", "Exp"):
    _function(_name)
_function("Asin", lambda x: abs(x).gt(1.0))
_function("Acos", lambda x: abs(x).gt(1.0))
_function("Log", lambda x: x.le(0.0))
_function("Asinh", since=21)
_function("Acosh", lambda x: x.lt(1.0), since=21)
_function("Atanh", lambda x: abs(x).ge(1.0), since=21)
_function("Exp2", since=21)
_function("Log2", lambda x: x.le(0.0), since=21)


@elementwise("spirv.GL.Pow", same_type(2, _is_narrow_float))
def power(m: Machine, x: Float, y: Float) -> Poisoned:
    return poison_if(x.lt(0.0) | x.is_zero & y.le(0.0), x.apply("pow", y))


@elementwise("spirv.GL.Atan2", same_type(2, _is_narrow_float), since=24)
def atan2(m: Machine, y: Float, x: Float) -> Float | Poisoned:
    return in_domain(m, y.is_zero & x.is_zero, y.apply("atan2", x))


@elementwise("spirv.GL.InverseSqrt", floats.UNARY)
def inverse_sqrt(m: Machine, x: Float) -> Float | Poisoned:
    return in_domain(m, x.le(0.0), x.apply("rsqrt"))


elementwise("spirv.GL.Sqrt", floats.UNARY)(lambda m, x: in_domain(m, x.lt(0.0), x.sqrt()))
elementwise("spirv.GL.FAbs", floats.UNARY)(lambda m, x: abs(x))
elementwise("spirv.GL.Floor", floats.UNARY)(lambda m, x: x.round("RTN"))
elementwise("spirv.GL.Ceil", floats.UNARY)(lambda m, x: x.round("RTP"))
elementwise("spirv.GL.RoundEven", floats.UNARY, since=16)(lambda m, x: x.round("RNE"))
elementwise("spirv.GL.Trunc", floats.UNARY, since=24)(lambda m, x: x.round("RTZ"))
elementwise("spirv.GL.Fract", floats.UNARY, since=21)(lambda m, x: x - x.round("RTN"))


@elementwise("spirv.GL.Round", floats.UNARY)
def round_(m: Machine, x: Float) -> Float:
    """A tie may go either way."""
    inwards = x.round("RTZ")
    tie = abs(x - inwards).eq(0.5)
    return inwards.where(tie & m.choose("tie", 1, x.value), x.round("RNA"))


@elementwise("spirv.GL.Fma", floats.TERNARY)
def fma(m: Machine, a: Float, b: Float, c: Float) -> Float:
    fused = a.fma(b, c)
    if m.assumes("fused-fma"):
        return fused
    return (a * b + c).where(m.choose("unfused", 1, fused.value), fused)


def _or_nan(m: Machine, a: Float, b: Float, number: Float) -> Float:
    """Where an operand is NaN, the result is either operand."""
    keeps_nan = (a.is_nan | b.is_nan) & m.choose("operand", 1, number.value)
    return a.like(nan).where(keeps_nan, number)


@elementwise("spirv.GL.FMax", floats.BINARY)
def fmax(m: Machine, a: Float, b: Float) -> Float:
    return _or_nan(m, a, b, float_rules.maxnum(m, a, b))


@elementwise("spirv.GL.FMin", floats.BINARY)
def fmin(m: Machine, a: Float, b: Float) -> Float:
    return _or_nan(m, a, b, float_rules.minnum(m, a, b))


@elementwise("spirv.GL.FClamp", floats.TERNARY)
def fclamp(m: Machine, x: Float, low: Float, high: Float) -> Poisoned:
    return poison_if(low.gt(high), fmin(m, fmax(m, x, low), high))


elementwise("spirv.GL.NMax", floats.BINARY, since=24)(float_rules.maxnum)
elementwise("spirv.GL.NMin", floats.BINARY, since=24)(float_rules.minnum)
elementwise("spirv.GL.NClamp", floats.TERNARY, since=24)(float_rules.clamp_number)

elementwise("spirv.GL.SAbs", integers.UNARY)(lambda m, x: abs(x))
elementwise("spirv.GL.SMax", integers.BINARY)(integer_rules.maxs)
elementwise("spirv.GL.SMin", integers.BINARY)(integer_rules.mins)
elementwise("spirv.GL.UMax", integers.BINARY, since=14)(integer_rules.maxu)
elementwise("spirv.GL.UMin", integers.BINARY, since=14)(integer_rules.minu)


@elementwise("spirv.GL.SSign", integers.UNARY)
def ssign(m: Machine, x: Term) -> Term:
    return ite(x.is_negative, x.like(-1), x.ne(0).zext(x.width))


@elementwise("spirv.GL.SClamp", same_type(3, is_integer))
def sclamp(m: Machine, x: Term, low: Term, high: Term) -> Poisoned:
    return poison_if(low.sgt(high), integer_rules.mins(m, integer_rules.maxs(m, x, low), high))


@elementwise("spirv.GL.UClamp", same_type(3, is_integer))
def uclamp(m: Machine, x: Term, low: Term, high: Term) -> Poisoned:
    return poison_if(low.ugt(high), integer_rules.minu(m, integer_rules.maxu(m, x, low), high))


def _highest_set_bit(x: Term) -> Term:
    """Its number, or -1 where there is none."""
    return x.like(x.width - 1) - integer_rules.leading_zeros(x)


_ON_32_BITS = same_type(1, lambda type: type == I32)

elementwise("spirv.GL.FindUMsb", _ON_32_BITS, since=15)(lambda m, x: _highest_set_bit(x))


@elementwise("spirv.GL.FindSMsb", _ON_32_BITS, since=21)
def find_smsb(m: Machine, x: Term) -> Term:
    """The highest bit that differs from the sign."""
    return _highest_set_bit(ite(x.is_negative, ~x, x))


@elementwise("spirv.GL.FindILsb", integers.UNARY, since=21)
def find_ilsb(m: Machine, x: Term) -> Term:
    return ite(x.eq(0), x.like(-1), integer_rules.trailing_zeros(x))
