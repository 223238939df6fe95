"""Constants, poison, choices and complex numbers."""

from verify.ir.attributes import float_bits, float_value, storage_width, to_signed
from verify.ir.program import Operation, Value
from verify.ir.types import FloatType
from verify.lowering.builder import Builder
from verify.lowering.pattern import pattern
from verify.lowering.type_converter import scalar_of, width_of


@pattern("arith.constant", "index.constant", "index.bool.constant", "complex.constant")
def constant(op: Operation, emit: Builder) -> Value:
    source, type, bits = scalar_of(op.type), emit.type(op.type), op["value"].lanes
    carrier = scalar_of(type)
    if not isinstance(source, FloatType):
        bits = [to_signed(lane, storage_width(source)) for lane in bits]
    elif isinstance(carrier, FloatType) and carrier != source:
        bits = [float_bits(float_value(lane, source), carrier) for lane in bits]
    return emit.dense(type, bits)


@pattern("index.sizeof")
def sizeof(op: Operation, emit: Builder) -> Value:
    return emit.constant(emit.type(op.type), width_of(op.type))


@pattern("ub.poison", "tensor.empty")
def poison(op: Operation, emit: Builder) -> Value:
    """Any value will do. Undef could differ between a guard and the op that it guards."""
    return emit.constant(emit.type(op.type), 0)


@pattern("arith.select")
def select(op: Operation, condition: Value, then: Value, otherwise: Value, emit: Builder) -> Value:
    return emit.select(condition, then, otherwise)


@pattern("complex.create")
def create(op: Operation, real: Value, imaginary: Value, emit: Builder) -> Value:
    return emit.composite_construct([real, imaginary])


real = pattern("complex.re")(lambda op, number, emit: emit.composite_extract(number, 0))
imaginary = pattern("complex.im")(lambda op, number, emit: emit.composite_extract(number, 1))
