"""Casts between integers and floats, of values and of bits."""

from verify.ir.program import Operation, Value
from verify.ir.types import I1, I32, FloatType, IntType, Type, lane_count
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.patterns.floats import require_nearest
from verify.lowering.type_converter import is_legal, scalar_of, spare_bits, width_of


def extend(emit: Builder, value: Value, source: Type, result: Type, *, signed: bool) -> Value:
    """An integer in another width, wider or not."""
    if width_of(result) > width_of(source):
        value = (emit.signed if signed else emit.unsigned)(value, source)
    return emit.resize(value, result, signed=signed)


@pattern("arith.extsi", "arith.index_cast", "index.casts")
def sign_extend(op: Operation, value: Value, emit: Builder) -> Value:
    return extend(emit, value, op.operands[0].type, op.type, signed=True)


@pattern("arith.extui", "arith.trunci", "arith.index_castui", "index.castu")
def zero_extend(op: Operation, value: Value, emit: Builder) -> Value:
    return extend(emit, value, op.operands[0].type, op.type, signed=False)


@pattern("arith.extf", "arith.truncf", "arith.convertf")
def convert_float(op: Operation, value: Value, emit: Builder) -> Value:
    require_nearest(op)
    carrier = emit.type(scalar_of(op.type))
    return value if scalar_of(value.type) == carrier else emit.op("FConvert", value, to=carrier)


@pattern("arith.sitofp")
def sitofp(op: Operation, value: Value, emit: Builder) -> Value:
    return emit.op("ConvertSToF", emit.signed(value, op.operands[0].type), to=emit.type(op.type))


@pattern("arith.uitofp")
def uitofp(op: Operation, value: Value, emit: Builder) -> Value:
    return emit.op("ConvertUToF", emit.unsigned(value, op.operands[0].type), to=emit.type(op.type))


def to_integer(name: str, instruction: str, *, signed: bool) -> Pattern:
    """Out of range, the source gives poison but SPIR-V has undefined behaviour. So convert 0."""

    @pattern(name)
    def lower(op: Operation, value: Value, emit: Builder) -> Value:
        carrier = I32 if scalar_of(op.type) == I1 else emit.type(op.type)
        format = scalar_of(value.type)
        assert isinstance(format, FloatType)
        above = 2.0 ** (width_of(carrier) - signed)
        below = -above - max(1.0, above / 2**format.fraction) if signed else -1.0
        inside = emit.op("FOrdLessThan", below, value), emit.op("FOrdLessThan", value, above)
        safe = emit.select(emit.op("LogicalAnd", *inside), value, 0.0)
        return emit.resize(emit.op(instruction, safe, to=carrier), op.type)

    return lower


fptosi = to_integer("arith.fptosi", "ConvertFToS", signed=True)
fptoui = to_integer("arith.fptoui", "ConvertFToU", signed=False)


def bits_type(emit: Builder, source: Type) -> Type:
    """The integer that holds the bits of a lane, in a carrier of the same width as the lane's."""
    scalar, integer = scalar_of(source), IntType(width_of(source))
    if isinstance(scalar, FloatType):
        if spare_bits(scalar, emit.type(scalar)):
            raise Declined(f"the target holds the value of an {scalar}, but not its bits")
        if not is_legal(integer, emit.environment):
            raise Declined(f"the target has no integer for the bits of an {scalar}")
    return integer


def reinterpret(emit: Builder, value: Value, source: Type) -> Value:
    """The same bits in the carrier of a source type."""
    carrier = emit.type(scalar_of(source))
    return value if scalar_of(value.type) == carrier else emit.op("Bitcast", value, to=carrier)


@pattern("arith.bitcast", "vector.bitcast")
def bitcast(op: Operation, value: Value, emit: Builder) -> Value:
    source, result = scalar_of(op.operands[0].type), scalar_of(op.type)
    if source == result:
        return value
    whole = emit.type(op.type)
    legal = all(is_legal(type, emit.environment) for type in (source, result, value.type, whole))
    if width_of(source) != width_of(result) and legal and I1 not in (source, result):
        return emit.create("Bitcast", [value], whole)
    have, want = bits_type(emit, source), bits_type(emit, result)
    if have != want:
        lanes = emit.lanes(reinterpret(emit, value, have))
        regrouped = (_regroup(emit, lanes, have, want, n) for n in range(lane_count(op.type)))
        value = emit.composite_construct(list(regrouped))
    return reinterpret(emit, value, result)


def _regroup(emit: Builder, lanes: list[Value], source: Type, result: Type, number: int) -> Value:
    """One lane of the result, from the lanes that it overlaps. Low bits go in low lanes."""
    have, want = width_of(source), width_of(result)
    low, total = number * want, None
    for position in range(low // have, (low + want - 1) // have + 1):
        bits, shift = emit.unsigned(lanes[position], source), position * have - low
        if shift < 0:
            bits = emit.op("ShiftRightLogical", bits, -shift)
        bits = emit.resize(bits, result)
        if shift > 0:
            bits = emit.op("ShiftLeftLogical", bits, shift)
        total = emit.op("BitwiseOr", total, bits) if total else bits
    assert total
    return total
