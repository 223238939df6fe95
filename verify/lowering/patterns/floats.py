"""Float ops of `arith`. Fast-math flags only add freedom, so they are dropped."""

from math import nan

from verify.ir.program import Operation, Value
from verify.ir.types import I1
from verify.lowering.builder import Builder
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.type_converter import with_scalar


def direct(name: str, instruction: str) -> Pattern:
    return pattern(name)(lambda op, *operands, emit: emit.op(instruction, *operands))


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


def _extreme(emit: Builder, a: Value, b: Value, *, larger: bool) -> Value:
    """Of two numbers. The extended instructions would leave NaN and the sign of zero open."""
    if larger:  # A sum of zeros is negative only when both are.
        zero = emit.op("FAdd", a, b)
    else:
        zero = emit.op("FNegate", emit.op("FSub", emit.op("FNegate", a), b))
    zeros = emit.op("LogicalAnd", emit.op("FOrdEqual", a, 0.0), emit.op("FOrdEqual", b, 0.0))
    beaten = emit.op("FOrdLessThan" if larger else "FOrdGreaterThan", a, b)
    return emit.select(zeros, zero, emit.select(beaten, b, a))


def propagating(name: str, *, larger: bool) -> Pattern:
    @pattern(name)
    def lower(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
        return emit.select(_unordered(emit, a, b), nan, _extreme(emit, a, b, larger=larger))

    return lower


def dropping(name: str, *, larger: bool) -> Pattern:
    @pattern(name)
    def lower(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
        number = emit.select(emit.op("IsNan", b), a, _extreme(emit, a, b, larger=larger))
        return emit.select(emit.op("IsNan", a), b, number)

    return lower


maximum = propagating("arith.maximumf", larger=True)
minimum = propagating("arith.minimumf", larger=False)
maxnum = dropping("arith.maxnumf", larger=True)
minnum = dropping("arith.minnumf", larger=False)
