"""Float ops of `math`, where the target's extended instructions have the function itself."""

from collections.abc import Callable, Iterable
from math import inf, nan

from verify.ir.program import Operation, Value
from verify.ir.types import F64, FloatType
from verify.lowering.builder import Builder, Operand
from verify.lowering.environment import Declined
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.patterns import casts, floats
from verify.lowering.type_converter import scalar_of

_TRIGONOMETRY = [
    arc + name + h for name in ("sin", "cos", "tan") for arc in ("", "a") for h in ("", "h")
]
_UP_TO_32_BITS = [*_TRIGONOMETRY, "exp", "exp2", "log", "log2", "pow"]  # In GLSL.
_GLSL = {
    **{name: name.capitalize() for name in (*_UP_TO_32_BITS, "sqrt", "ceil", "floor", "fma")},
    **{"absf": "FAbs", "rsqrt": "InverseSqrt", "roundeven": "RoundEven"},
}
_OPENCL = {
    **{name: name for name in (*_TRIGONOMETRY, "exp", "log", "pow", "sqrt", "ceil", "floor")},
    **{name: name for name in ("fma", "rsqrt", "round", "atan2", "erf")},
    **{"absf": "fabs", "roundeven": "rint"},
}


def call(emit: Builder, function: str, *operands: Value) -> Value:
    """The extended instruction for one of `math`'s functions."""
    prefix, names = ("CL", _OPENCL) if emit.environment.is_kernel else ("GL", _GLSL)
    format = scalar_of(operands[0].type)
    if function not in names or (prefix == "GL" and format == F64 and function in _UP_TO_32_BITS):
        raise Declined(f"spirv.{prefix} has no {function} of {format}")
    return emit.op(f"{prefix}.{names[function]}", *operands)


def _equal(emit: Builder, a: Value, b: Operand) -> Value:
    return emit.op("FOrdEqual", a, b)


def _less(emit: Builder, a: Operand, b: Operand) -> Value:
    return emit.op("FOrdLessThan", a, b)


def _both(emit: Builder, a: Value, b: Value) -> Value:
    return emit.op("LogicalAnd", a, b)


Edges = Callable[[Builder, Value], Iterable[tuple[Value, Operand]]]


def function(names: str, edges: Edges = lambda emit, x: ()) -> Pattern:
    """`edges` gives each condition under which GLSL defines no result, with the right one."""

    @pattern(*(f"math.{name}" for name in names.split()))
    def lower(op: Operation, *operands: Value, emit: Builder) -> Value:
        floats.require_nearest(op)
        result = call(emit, op.name.removeprefix("math."), *operands)
        for condition, value in () if emit.environment.is_kernel else edges(emit, operands[0]):
            result = emit.select(condition, value, result)
        return result

    return lower


total = function(
    "absf ceil floor roundeven fma exp exp2 erf sin cos tan atan atan2 sinh cosh tanh asinh"
)
sqrt = function("sqrt", lambda emit, x: [(_less(emit, x, 0.0), nan)])
rsqrt = function(
    "rsqrt", lambda emit, x: [(_less(emit, x, 0.0), nan), (_equal(emit, x, 0.0), _inverse(emit, x))]
)
log = function(
    "log log2", lambda emit, x: [(_less(emit, x, 0.0), nan), (_equal(emit, x, 0.0), -inf)]
)
arc = function("asin acos", lambda emit, x: [(_less(emit, 1.0, call(emit, "absf", x)), nan)])
acosh = function("acosh", lambda emit, x: [(_less(emit, x, 1.0), nan)])
atanh = function(
    "atanh",
    lambda emit, x: [
        (_less(emit, 1.0, call(emit, "absf", x)), nan),
        (_equal(emit, x, 1.0), inf),
        (_equal(emit, x, -1.0), -inf),
    ],
)
fma = pattern("vector.fma")(lambda op, *operands, emit: call(emit, "fma", *operands))
sincos = pattern("math.sincos")(lambda op, x, emit: (call(emit, "sin", x), call(emit, "cos", x)))


def _inverse(emit: Builder, x: Value) -> Value:
    return emit.op("FDiv", 1.0, x)


@pattern("math.trunc")
def trunc(op: Operation, x: Value, emit: Builder) -> Value:
    return emit.select(_less(emit, x, 0.0), call(emit, "ceil", x), call(emit, "floor", x))


@pattern("math.round")
def round_(op: Operation, x: Value, emit: Builder) -> Value:
    """GL.Round may break a tie either way. The distance to the truncated value is exact."""
    if emit.environment.is_kernel:
        return call(emit, "round", x)
    inward = trunc(op, x, emit=emit)
    outward = emit.select(_less(emit, x, 0.0), call(emit, "floor", x), call(emit, "ceil", x))
    distance = call(emit, "absf", emit.op("FSub", x, inward))
    return emit.select(_less(emit, distance, 0.5), inward, outward)


def _is_whole(emit: Builder, x: Value) -> Value:
    return _equal(emit, call(emit, "floor", x), x)


@pattern("math.powf")
def power(op: Operation, x: Value, y: Value, emit: Builder) -> Value:
    """GL.Pow is undefined for a negative base, and for zero to a power that is not positive."""
    if emit.environment.is_kernel:
        return call(emit, "pow", x, y)
    size = call(emit, "pow", call(emit, "absf", x), y)
    size = emit.select(_both(emit, _equal(emit, x, 0.0), _less(emit, y, 0.0)), inf, size)
    size = emit.select(_equal(emit, y, 0.0), 1.0, size)
    whole, half_whole = _is_whole(emit, y), _is_whole(emit, emit.op("FMul", y, 0.5))
    odd = _both(emit, whole, emit.op("LogicalNot", half_whole))
    flipped = _both(emit, odd, floats.has_minus_sign(emit, x))
    result = emit.select(flipped, emit.op("FNegate", size), size)
    finite_negative = _both(emit, _less(emit, -inf, x), _less(emit, x, 0.0))
    return emit.select(_both(emit, finite_negative, emit.op("LogicalNot", whole)), nan, result)


@pattern("math.fpowi")
def integer_power(op: Operation, x: Value, n: Value, emit: Builder) -> Value:
    """A power too large to be exact as a float becomes even, so its sign is put back."""
    format = scalar_of(x.type)
    assert isinstance(format, FloatType)
    n = emit.signed(n, op.operands[1].type)
    y = emit.op("ConvertSToF", n, to=format)
    odd = emit.op("INotEqual", emit.op("BitwiseAnd", n, 1), 0)
    rounded = emit.op("FOrdGreaterThanEqual", call(emit, "absf", y), 2.0 ** (format.fraction + 1))
    flipped = _both(emit, _both(emit, odd, rounded), floats.has_minus_sign(emit, x))
    result = power(op, x, y, emit=emit)
    return emit.select(flipped, emit.op("FNegate", result), result)


@pattern("math.copysign")
def copysign(op: Operation, size: Value, sign: Value, emit: Builder) -> Value:
    """Only its bits tell the sign of a NaN."""
    bits = casts.reinterpret(emit, sign, casts.bits_type(emit, op.type))
    size = call(emit, "absf", size)
    return emit.select(emit.op("SLessThan", bits, 0), emit.op("FNegate", size), size)


@pattern("math.clampf")
def clamp(op: Operation, x: Value, low: Value, high: Value, emit: Builder) -> Value:
    return floats.maximum(op, floats.minimum(op, x, high, emit=emit), low, emit=emit)


is_nan = floats.direct("math.isnan", "IsNan")
is_infinite = floats.direct("math.isinf", "IsInf")


@pattern("math.isfinite")
def is_finite(op: Operation, x: Value, emit: Builder) -> Value:
    """SPIR-V's own IsFinite needs the Kernel capability."""
    return _less(emit, call(emit, "absf", x), inf)


@pattern("math.isnormal")
def is_normal(op: Operation, x: Value, emit: Builder) -> Value:
    smallest = floats.smallest_normal(op)
    large_enough = emit.op("FOrdGreaterThanEqual", call(emit, "absf", x), smallest)
    return _both(emit, large_enough, is_finite(op, x, emit=emit))
