"""The bits of `f16` and `bf16`, in the low half of an `i32`."""

from verify.ir.program import Value
from verify.ir.types import BF16, F16, F32, I32, Type, VectorType
from verify.lowering.builder import Builder

_PAIR = VectorType((2,), F16)
_DROPPED = F32.fraction - F16.fraction
_REBIAS = (127 - 15) << F32.fraction
_INFINITY, _HALF_INFINITY = 0x7F800000, 0x7C00
_SMALLEST_NORMAL = 1 << F16.fraction
_NAN = 0x7FC0  # In both formats.


def from_bits(emit: Builder, bits: Value, source: Type) -> Value:
    """The float in its carrier. The high half is zero."""
    if emit.type(source) == F16:
        return emit.composite_extract(emit.create("Bitcast", [bits], _PAIR), 0)
    wide = emit.op("ShiftLeftLogical", bits, 16) if source == BF16 else _widened(emit, bits)
    return emit.op("Bitcast", wide, to=F32)


def _widened(emit: Builder, bits: Value) -> Value:
    magnitude = emit.op("BitwiseAnd", bits, 0x7FFF)
    moved = emit.op("ShiftLeftLogical", magnitude, _DROPPED)
    is_finite = emit.op("ULessThan", magnitude, _HALF_INFINITY)
    large = emit.select(
        is_finite, emit.op("IAdd", moved, _REBIAS), emit.op("BitwiseOr", moved, _INFINITY)
    )
    subnormal = emit.op("FMul", emit.op("ConvertUToF", magnitude, to=F32), 2.0**-24)
    is_subnormal = emit.op("ULessThan", magnitude, _SMALLEST_NORMAL)
    wide = emit.select(is_subnormal, emit.op("Bitcast", subnormal, to=I32), large)
    sign = emit.op("ShiftLeftLogical", emit.op("BitwiseAnd", bits, 0x8000), 16)
    return emit.op("BitwiseOr", sign, wide)


def to_bits(emit: Builder, value: Value, source: Type) -> Value:
    """A carrier that is wider is rounded to nearest even."""
    if value.type == F16:
        pair = emit.composite_construct([value, emit.constant(F16, 0.0)])
        return emit.create("Bitcast", [pair], I32)
    bits = emit.op("Bitcast", value, to=I32)
    magnitude = emit.op("BitwiseAnd", bits, 0x7FFFFFFF)
    number = _rounded(emit, magnitude, 16) if source == BF16 else _narrowed(emit, magnitude)
    sign = emit.op("BitwiseAnd", emit.op("ShiftRightLogical", bits, 16), 0x8000)
    is_nan = emit.op("UGreaterThan", magnitude, _INFINITY)
    return emit.op("BitwiseOr", sign, emit.select(is_nan, _NAN, number))


def _rounded(emit: Builder, bits: Value, dropped: int) -> Value:
    """Without its low bits. A carry out of the fraction rightly raises the exponent."""
    odd = emit.op("BitwiseAnd", emit.op("ShiftRightLogical", bits, dropped), 1)
    below_half = (1 << dropped - 1) - 1
    raised = emit.op("IAdd", emit.op("IAdd", bits, below_half), odd)
    return emit.op("ShiftRightLogical", raised, dropped)


def _narrowed(emit: Builder, magnitude: Value) -> Value:
    """The last bit of 0.5 is worth the smallest subnormal, so adding 0.5 rounds to those."""
    half = emit.constant(F32, 0.5)
    aligned = emit.op("FAdd", emit.op("Bitcast", magnitude, to=F32), half)
    subnormal = emit.op("BitwiseAnd", emit.op("Bitcast", aligned, to=I32), 0x7FF)
    normal = _rounded(emit, emit.op("ISub", magnitude, _REBIAS), _DROPPED)
    large = emit.select(emit.op("ULessThan", normal, _HALF_INFINITY), normal, _HALF_INFINITY)
    is_subnormal = emit.op("ULessThan", magnitude, _REBIAS + (_SMALLEST_NORMAL << _DROPPED))
    return emit.select(is_subnormal, subnormal, large)
