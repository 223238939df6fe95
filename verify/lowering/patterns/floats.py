"""Float ops of `arith`. Fast-math flags only add freedom, so they are dropped."""

from math import nan

from verify.ir.program import Operation, Value
from verify.ir.types import F32, I1, I32, FloatType
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.type_converter import scalar_of, with_scalar


def require_nearest(op: Operation) -> None:
    if (mode := op.attributes.get("roundingmode")) not in (None, "to_nearest_even"):
        raise Declined(f"no pattern for the rounding mode {mode}")


def direct(name: str, instruction: str) -> Pattern:
    @pattern(name)
    def lower(op: Operation, *operands: Value, emit: Builder) -> Value:
        require_nearest(op)
        return emit.op(instruction, *operands)

    return lower


negate = direct("arith.negf", "FNegate")
add = direct("arith.addf", "FAdd")
subtract = direct("arith.subf", "FSub")
multiply = direct("arith.mulf", "FMul")
divide = direct("arith.divf", "FDiv")


@pattern("arith.remf")
def remainder(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
    """FRem by zero is undefined."""
    return emit.select(emit.op("FOrdEqual", b, 0.0), nan, emit.op("FRem", a, b))


def _unordered(emit: Builder, a: Value, b: Value) -> Value:
    """SPIR-V's own Unordered needs the Kernel capability."""
    return emit.op("LogicalOr", emit.op("IsNan", a), emit.op("IsNan", b))


_RELATIONS = {
    "eq": "Equal",
    "ne": "NotEqual",
    "lt": "LessThan",
    "le": "LessThanEqual",
    "gt": "GreaterThan",
    "ge": "GreaterThanEqual",
}


@pattern("arith.cmpf")
def compare(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
    match predicate := op["predicate"]:
        case "false" | "true":
            return emit.constant(with_scalar(a.type, I1), predicate == "true")
        case "uno":
            return _unordered(emit, a, b)
        case "ord":
            return emit.op("LogicalNot", _unordered(emit, a, b))
    family = "FOrd" if predicate.startswith("o") else "FUnord"
    return emit.op(family + _RELATIONS[predicate[1:]], a, b)


def has_minus_sign(emit: Builder, number: Value) -> Value:
    """-0 included. Any number keeps its sign in an f32, whose bits every environment can read."""
    if scalar_of(number.type) != F32:
        number = emit.op("FConvert", number, to=F32)
    return emit.op("SLessThan", emit.op("Bitcast", number, to=I32), 0)


def _extreme(emit: Builder, a: Value, b: Value, *, larger: bool) -> Value:
    tied = emit.op("FOrdEqual", a, b)
    rising = emit.select(tied, has_minus_sign(emit, a), emit.op("FOrdLessThan", a, b))
    return emit.select(rising, b, a) if larger else emit.select(rising, a, b)


def propagating(name: str, *, larger: bool) -> Pattern:
    """The extended instructions may drop a NaN, and do not order -0 before +0."""

    @pattern(name)
    def lower(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
        number = _extreme(emit, a, b, larger=larger)
        return emit.select(_unordered(emit, a, b), nan, number)

    return lower


def dropping(name: str, opencl: str, glsl: str) -> Pattern:
    """GLSL's instruction may return a NaN operand, where OpenCL's drops it."""

    @pattern(name)
    def lower(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
        if emit.environment.is_kernel:
            return emit.op(opencl, a, b)
        number = emit.select(emit.op("IsNan", b), a, emit.op(glsl, a, b))
        return emit.select(emit.op("IsNan", a), b, number)

    return lower


def ordering(name: str, *, larger: bool) -> Pattern:
    """It drops a NaN, and orders -0 before +0."""

    @pattern(name)
    def lower(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
        number = emit.select(emit.op("IsNan", b), a, _extreme(emit, a, b, larger=larger))
        return emit.select(emit.op("IsNan", a), b, number)

    return lower


def smallest_normal(op: Operation) -> float:
    format = scalar_of(op.operands[0].type)
    assert isinstance(format, FloatType)
    exponent_bits = format.width - format.fraction - 1
    return float(2.0 ** (2 - 2 ** (exponent_bits - 1)))


@pattern("arith.flush_denormals")
def flush_denormals(op: Operation, x: Value, emit: Builder) -> Value:
    limit = smallest_normal(op)
    for low, high, zero in ((-limit, 0.0, -0.0), (0.0, limit, 0.0)):
        between = emit.op("FOrdLessThan", low, x), emit.op("FOrdLessThan", x, high)
        x = emit.select(emit.op("LogicalAnd", *between), zero, x)
    return x


maximumnum = ordering("arith.maximumnumf", larger=True)
minimumnum = ordering("arith.minimumnumf", larger=False)
maximum = propagating("arith.maximumf", larger=True)
minimum = propagating("arith.minimumf", larger=False)
maxnum = dropping("arith.maxnumf", "CL.fmax", "GL.FMax")
minnum = dropping("arith.minnumf", "CL.fmin", "GL.FMin")
