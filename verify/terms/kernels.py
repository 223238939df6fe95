"""What each term operation computes, on numpy columns of unsigned bits.

A column of at most 64 bits is uint64; a wider one holds Python integers. A float is its bits.
Every operation is total and follows SMT-LIB, so that the solvers agree on all inputs.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.ir.types import BF16, F32, F64, FloatType

Column = NDArray[Any]


def column(values: Any, width: int) -> Column:
    return np.array(values, np.uint64 if width <= 64 else object, ndmin=1)


def infinity_bits(type: FloatType) -> int:
    return (1 << type.width - 1) - (1 << type.fraction)


def nan_bits(type: FloatType) -> int:
    return infinity_bits(type) | 1 << type.fraction - 1


@np.errstate(invalid="ignore")
def decode(bits: Column, type: FloatType) -> Column:
    """Floats of any format, exactly, as float64."""
    if type == BF16:
        bits, type = bits << 16, F32
    size = type.width // 8
    return bits.astype(f"u{size}").view(f"f{size}").astype(np.float64)


@np.errstate(all="ignore")
def encode(values: Column, type: FloatType) -> Column:
    """Round float64 to a format. Every NaN becomes the same one."""
    if type == BF16:
        single = values.astype(np.float32)
        odd = _round_to_odd(single, values - single).view(np.uint32).astype(np.uint64)
        bits = (odd + 0x7FFF + (odd >> 16 & 1)) >> 16
    else:
        size = type.width // 8
        bits = values.astype(f"f{size}").view(f"u{size}").astype(np.uint64)
    return np.where(np.isnan(values), np.uint64(nan_bits(type)), bits)


def _round_to_odd(rounded: Column, error: Column) -> Column:
    """An inexact value moves to its odd neighbour, so that a second rounding comes out right."""
    even = rounded.view(f"u{rounded.itemsize}") & 1 == 0
    inexact = (error != 0) & np.isfinite(rounded) & np.isfinite(error)
    towards = np.copysign(np.inf, error).astype(rounded.dtype)
    return np.where(even & inexact, np.nextafter(rounded, towards), rounded)


def _exact_fma(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def _fma(type: FloatType, a: Column, b: Column, c: Column) -> Column:
    if type == F64:
        return np.vectorize(_exact_fma, [np.float64])(a, b, c)
    product = a * b  # Exact: two significands of 24 bits fit in 53.
    total = product + c
    part = total - product
    return _round_to_odd(total, (product - (total - part)) + (c - part))


def _from_unsigned(value: Column, type: FloatType) -> Column:
    def sticky(number: int) -> float:
        dropped = max(number.bit_length() - 53, 0)
        return float((number >> dropped | bool(number % (1 << dropped))) << dropped)

    if type == F64:
        return value.astype(np.float64)
    if value.dtype == object:
        return np.array([sticky(number) for number in value])
    short = (value | (value & 0x7FF) + 0x7FF) & ~np.uint64(0x7FF)
    return np.where(value >> 53 != 0, short, value).astype(np.float64)


def _to_unsigned(value: Column, width: int) -> Column:
    whole = np.where(np.abs(value) < 2.0**width, np.trunc(np.abs(value)), 0)
    return whole.astype(np.uint64) if width <= 64 else column([int(n) for n in whole], width)


def _round_away(value: Column) -> Column:
    whole = np.trunc(value)
    return np.where(np.abs(value - whole) >= 0.5, whole + np.sign(value), whole)


ROUNDINGS: dict[str, Callable[[Column], Column]] = {
    "RNE": np.rint,
    "RNA": _round_away,
    "RTP": np.ceil,
    "RTN": np.floor,
    "RTZ": np.trunc,
}

FUNCTIONS: dict[str, Callable[..., Column]] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "cbrt")},
    **{name: getattr(np, name) for name in ("exp", "exp2", "expm1", "log", "log2", "log10")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "tan2")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sinh", "cosh", "tanh")},
    "log1p": np.log1p,
    "pow": np.float_power,  # `power` takes a constant 0.5 for `sqrt`, which differs at -inf.
    "rsqrt": lambda value: 1 / np.sqrt(value),
    "erf": np.vectorize(math.erf, [np.float64]),
    "erfc": np.vectorize(math.erfc, [np.float64]),
    "fmod": np.fmod,
}
"""Functions that are unknown to the solvers."""

EXACT_FUNCTIONS = frozenset({"fmod"})


def _resize(value: Column, width: int) -> Column:
    return value.astype(np.uint64 if width <= 64 else object, copy=False)


def _shift(shift: Callable[[Column, Column], Column], a: Column, b: Column, width: int) -> Column:
    fits = b < width
    return np.where(fits, shift(a, np.where(fits, b, 0)), 0)


def _bit_vector(op: str, width: int, params: tuple[Any, ...], source: int, *args: Column) -> Column:
    a, b, mask = args[0], args[-1], (1 << width) - 1
    match op:
        case "add":
            return (a + b) & mask
        case "sub":
            return (a - b) & mask
        case "mul":
            return (a * b) & mask
        case "and":
            return a & b
        case "or":
            return a | b
        case "xor":
            return a ^ b
        case "not":
            return a ^ mask
        case "ite":
            return np.where(a != 0, args[1], b)
        case "eq":
            return (a == b).astype(np.uint64)
        case "ult":
            return (a < b).astype(np.uint64)
        case "slt":
            return (a ^ 1 << source - 1 < b ^ 1 << source - 1).astype(np.uint64)
        case "udiv":
            return np.where(b == 0, column(mask, width), a // np.where(b == 0, 1, b))
        case "urem":
            return np.where(b == 0, a, a % np.where(b == 0, 1, b))
        case "shl":
            return _shift(np.left_shift, a, b, width) & mask
        case "lshr":
            return _shift(np.right_shift, a, b, width)
        case "ashr":
            fill = (a >> width - 1) * mask
            return _shift(np.right_shift, a ^ fill, b, width) ^ fill
        case "extract":
            return _resize(a >> params[0] & mask, width)
        case "concat":
            return _resize(a, width) << width - source | _resize(b, width)
        case "sext":
            sign = 1 << source - 1
            return ((_resize(a, width) ^ sign) - sign) & mask
    raise AssertionError(op)


def _float(op: str, width: int, params: tuple[Any, ...], *args: Column) -> Column:
    type = params[0]
    match op:
        case "fneg":
            return args[0] ^ 1 << width - 1
        case "fabs":
            return args[0] & (1 << width - 1) - 1
        case "ffrom":
            return encode(_from_unsigned(args[0], type), type)
        case "fpayload":
            nan = args[1] | infinity_bits(type)
            nan = np.where(np.isnan(decode(nan, type)), nan, nan | nan_bits(type))
            return np.where(np.isnan(decode(args[0], type)), nan, args[0])
    values = [decode(arg, type) for arg in args]
    a, b = values[0], values[-1]
    match op:
        case "feq":
            return (a == b).astype(np.uint64)
        case "flt":
            return (a < b).astype(np.uint64)
        case "fsame":
            return ((args[0] == args[1]) | np.isnan(a) & np.isnan(b)).astype(np.uint64)
        case "fto":
            return _to_unsigned(a, width)
        case "fconvert":
            return encode(a, params[1])
        # Rounding first to float64 is harmless here: it has over twice the bits of the others.
        case "fadd":
            return encode(a + b, type)
        case "fmul":
            return encode(a * b, type)
        case "fdiv":
            return encode(a / b, type)
        case "fsqrt":
            return encode(np.sqrt(a), type)
        case "ffma":
            return encode(_fma(type, *values), type)
        case "fround":
            return encode(ROUNDINGS[params[1]](a), type)
        case "fapply":
            quiet = (np.where(np.isnan(v), np.nan, v) for v in values)  # C's pow tells NaNs apart.
            return encode(FUNCTIONS[params[1]](*quiet), type)
    raise AssertionError(op)


def compute(
    op: str, width: int, params: tuple[Any, ...], first_width: int, args: Sequence[Column]
) -> Column:
    """One operation. The caller silences numpy's floating-point warnings."""
    if op[0] == "f":
        return _float(op, width, params, *args)
    return _bit_vector(op, width, params, first_width, *args)
