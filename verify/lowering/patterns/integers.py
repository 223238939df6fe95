"""Integer ops of `arith`, `index` and `math`. Flags only add poison, so they are dropped."""

from collections.abc import Callable
from itertools import cycle

from verify.ir.program import Operation, Value
from verify.ir.types import I1, StructType, Type
from verify.lowering.builder import Builder
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.type_converter import scalar_of, spare_bits, width_of

Reading = Callable[[Builder, Value, Type], Value]
Rule = Callable[..., Value]


def low_bits(emit: Builder, value: Value, source: Type) -> Value:
    """For an op whose low bits depend on no higher ones."""
    return emit.unsigned(value, source) if scalar_of(source) == I1 else value


signed, unsigned = Builder.signed, Builder.unsigned


def integer(names: str, *readings: Reading) -> Callable[[Rule], Pattern]:
    """Lift a rule on integers that fill their carriers to booleans and to narrow integers."""

    def lift(rule: Rule) -> Pattern:
        @pattern(*names.split())
        def lifted(op: Operation, *operands: Value, emit: Builder) -> Value:
            whole = (read(emit, x, op.type) for read, x in zip(cycle(readings), operands))
            return emit.resize(rule(emit, *whole), op.type)

        return lifted

    return lift


def direct(names: str, instruction: str, *readings: Reading) -> Pattern:
    return integer(names, *readings)(lambda emit, *operands: emit.op(instruction, *operands))


add = direct("arith.addi index.add", "IAdd", low_bits)
subtract = direct("arith.subi index.sub", "ISub", low_bits)
multiply = direct("arith.muli index.mul", "IMul", low_bits)
divu = direct("arith.divui index.divu", "UDiv", unsigned)
divs = direct("arith.divsi index.divs", "SDiv", signed)
remu = direct("arith.remui index.remu", "UMod", unsigned)


def _amount(emit: Builder, value: Value, source: Type) -> Value:
    """Too long a shift gives poison, which a compare-exchange would spread and branch on."""
    amount = emit.unsigned(value, source)
    return emit.op("BitwiseAnd", amount, width_of(amount.type) - 1) if emit.exchanged else amount


shl = direct("arith.shli index.shl", "ShiftLeftLogical", low_bits, _amount)
shru = direct("arith.shrui index.shru", "ShiftRightLogical", unsigned, _amount)
shrs = direct("arith.shrsi index.shrs", "ShiftRightArithmetic", signed, _amount)


def bitwise(names: str, on_integers: str, on_booleans: str) -> Pattern:
    @pattern(*names.split())
    def lower(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
        return emit.op(on_booleans if scalar_of(a.type) == I1 else on_integers, a, b)

    return lower


and_ = bitwise("arith.andi index.and", "BitwiseAnd", "LogicalAnd")
or_ = bitwise("arith.ori index.or", "BitwiseOr", "LogicalOr")
xor = bitwise("arith.xori index.xor", "BitwiseXor", "LogicalNotEqual")


def choosing(names: str, comparison: str, reading: Reading) -> Pattern:
    """The second operand where the comparison holds."""
    return integer(names, reading)(lambda emit, a, b: emit.select(emit.op(comparison, a, b), b, a))


maxs = choosing("arith.maxsi index.maxs", "SLessThan", signed)
maxu = choosing("arith.maxui index.maxu", "ULessThan", unsigned)
mins = choosing("arith.minsi index.mins", "SGreaterThanEqual", signed)
minu = choosing("arith.minui index.minu", "UGreaterThanEqual", unsigned)


def _is_negative(emit: Builder, value: Value) -> Value:
    return emit.op("SLessThan", value, 0)


def _with_sign_of(emit: Builder, sign: Value, value: Value) -> Value:
    return emit.select(_is_negative(emit, sign), emit.op("SNegate", value), value)


def _signs_differ(emit: Builder, a: Value, b: Value) -> Value:
    return emit.op("LogicalNotEqual", _is_negative(emit, a), _is_negative(emit, b))


def _remainder(emit: Builder, a: Value, b: Value) -> Value:
    """Vulkan leaves SRem of a negative number undefined. Read as unsigned, |lowest| is right."""
    magnitude = emit.op("UMod", _with_sign_of(emit, a, a), _with_sign_of(emit, b, b))
    return _with_sign_of(emit, a, magnitude)


rems = integer("arith.remsi index.rems", signed)(_remainder)
absi = integer("math.absi", signed)(lambda emit, a: _with_sign_of(emit, a, a))


def _rounded_quotient(emit: Builder, a: Value, b: Value, step: int, where: Value) -> Value:
    quotient, inexact = emit.op("SDiv", a, b), emit.op("INotEqual", _remainder(emit, a, b), 0)
    moved = emit.op("IAdd", quotient, step)
    return emit.select(emit.op("LogicalAnd", inexact, where), moved, quotient)


@integer("arith.floordivsi index.floordivs", signed)
def floordivs(emit: Builder, a: Value, b: Value) -> Value:
    return _rounded_quotient(emit, a, b, -1, _signs_differ(emit, a, b))


@integer("arith.ceildivsi index.ceildivs", signed)
def ceildivs(emit: Builder, a: Value, b: Value) -> Value:
    return _rounded_quotient(emit, a, b, 1, emit.op("LogicalNot", _signs_differ(emit, a, b)))


@pattern("arith.ceildivui", "index.ceildivu")
def ceildivu(op: Operation, a: Value, b: Value, emit: Builder) -> Value:
    a, b = unsigned(emit, a, op.type), unsigned(emit, b, op.type)
    quotient = emit.op("IAdd", emit.op("UDiv", emit.op("ISub", a, 1), b), 1)
    return emit.resize(emit.select(emit.op("IEqual", a, 0), 0, quotient), op.type)


_ORDERS = {"lt": "LessThan", "le": "LessThanEqual", "gt": "GreaterThan", "ge": "GreaterThanEqual"}
_COMPARISONS = {
    "eq": "IEqual",
    "ne": "INotEqual",
    **{sign + order: sign.upper() + name for sign in "su" for order, name in _ORDERS.items()},
}


@pattern("arith.cmpi", "index.cmp")
def compare(op: Operation, *operands: Value, emit: Builder) -> Value:
    read = signed if op["predicate"].startswith("s") else unsigned
    whole = (read(emit, operand, op.operands[0].type) for operand in operands)
    return emit.op(_COMPARISONS[op["predicate"]], *whole)


@pattern("arith.addui_extended")
def addui_extended(op: Operation, a: Value, b: Value, emit: Builder) -> tuple[Value, Value]:
    total = add(op, a, b, emit=emit)
    return total, emit.op("ULessThan", unsigned(emit, total, op.type), unsigned(emit, a, op.type))


@pattern("arith.subui_extended")
def subui_extended(op: Operation, a: Value, b: Value, emit: Builder) -> tuple[Value, Value]:
    borrow = emit.op("ULessThan", unsigned(emit, a, op.type), unsigned(emit, b, op.type))
    return subtract(op, a, b, emit=emit), borrow


def full_product(name: str, instruction: str, read: Reading) -> Pattern:
    @pattern(name)
    def lower(op: Operation, first: Value, second: Value, emit: Builder) -> tuple[Value, Value]:
        def high_half(type: Type, *factors: Value) -> Value:
            halves = emit.create(instruction, factors, StructType((type, type)))
            return emit.create("CompositeExtract", [halves], type, indices=(1,))

        a, b = read(emit, first, op.type), read(emit, second, op.type)
        spare = spare_bits(op.type, a.type)
        if spare >= width_of(op.type):  # The whole product fits in the carrier.
            high = emit.op("ShiftRightLogical", emit.op("IMul", a, b), width_of(op.type))
        else:
            at_top = emit.op("ShiftLeftLogical", a, spare) if spare else a
            high = emit.piecewise(high_half, a.type, at_top, b)
        return multiply(op, first, second, emit=emit), emit.resize(high, op.type)

    return lower


mulsi_extended = full_product("arith.mulsi_extended", "SMulExtended", signed)
mului_extended = full_product("arith.mului_extended", "UMulExtended", unsigned)

ctpop = direct("math.ctpop", "BitCount", unsigned)


@pattern("math.ctlz")
def ctlz(op: Operation, value: Value, emit: Builder) -> Value:
    """Copy the highest set bit into all below it, and count what is left."""
    value, width = unsigned(emit, value, op.type), width_of(op.type)
    for step in range((width - 1).bit_length()):
        value = emit.op("BitwiseOr", value, emit.op("ShiftRightLogical", value, 1 << step))
    return emit.resize(emit.op("ISub", width, emit.op("BitCount", value)), op.type)


@pattern("math.cttz")
def cttz(op: Operation, value: Value, emit: Builder) -> Value:
    """Subtracting one sets exactly the trailing zeros."""
    value = low_bits(emit, value, op.type)
    zeros = emit.op("BitwiseAnd", emit.op("ISub", value, 1), emit.op("Not", value))
    within = emit.op("BitwiseAnd", zeros, (1 << width_of(op.type)) - 1)
    return emit.resize(emit.op("BitCount", within), op.type)
