"""The `spirv` ops that compute on numbers."""

from collections.abc import Callable

from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.literals import DIVISORS, SHIFTS
from strategies.ops.arith import select_arm, select_by
from strategies.ops.description import (
    Family,
    cast,
    lanes,
    same_type,
    test,
    vectors,
    with_right,
)
from strategies.scope import has_type
from strategies.types import BOOL, SCALAR, Type, is_float, vector, width

integers, logic = Family("spirv integer", "spirv."), Family("spirv logic", "spirv.")
floats, casts = Family("spirv float", "spirv."), Family("spirv cast", "spirv.")
FAMILIES = (integers, logic, floats, casts)


def is_integer(element: str) -> bool:
    return element in ("i8", "i16", "i32", "i64")


def is_number(element: str) -> bool:
    return is_integer(element) or is_float(element)


INTEGER, FLOAT, BOOLEAN = lanes(is_integer), lanes(is_float), lanes(lambda e: e == "i1")
_NARROW_FLOAT = lanes(lambda element: element in ("f16", "f32"))
_WRAPS = ("{no_signed_wrap}", "{no_unsigned_wrap}", "{no_signed_wrap, no_unsigned_wrap}")


def wrap(b: Draft, decorations: tuple[str, ...] = _WRAPS) -> str:
    return b.flag("wrap", decorations, since=18)


integers.op("IAdd ISub IMul", INTEGER)(same_type(2, wrap))
integers.op("SNegate", INTEGER)(same_type(1, lambda b: wrap(b, _WRAPS[:1])))
integers.op("SDiv UDiv SRem SMod UMod", INTEGER)(with_right(DIVISORS))
integers.op("Not BitCount BitReverse GL.SAbs GL.SSign GL.FindILsb CL.s_abs", INTEGER)(same_type(1))
integers.op("GL.FindUMsb GL.FindSMsb", lanes(lambda element: element == "i32"))(same_type(1))
integers.op("BitwiseAnd BitwiseOr BitwiseXor", INTEGER)(same_type(2))
integers.op("GL.SMax GL.SMin GL.UMax GL.UMin CL.s_max CL.s_min CL.u_max CL.u_min", INTEGER)(
    same_type(2)
)


@integers.op("GL.SClamp GL.UClamp", INTEGER)
@integers.op("CL.s_clamp CL.u_clamp", INTEGER, since=24)
@floats.op("GL.FClamp", FLOAT)
@floats.op("GL.NClamp CL.fclamp", FLOAT, since=24)
def clamp(b: Draft, x: Operand) -> Operand:
    bounds = b.operand(x.type, ("0", "1", "2")), b.operand(x.type, ("2", "3", "max"))
    return b.emit(f"{x}, {listed(bounds)} : {x.type}", x.type)


@integers.op("ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic", INTEGER)
def shift(b: Draft, x: Operand) -> Operand:
    type = b.element(is_integer, x.type) if b.chance("other width", 5) else x.type
    amount, flags = b.operand(type, SHIFTS), wrap(b) if "Left" in b.op else ""
    return b.emit(f"{x}, {amount}{flags} : {x.type}, {type}", x.type)


@integers.op("IAddCarry ISubBorrow SMulExtended UMulExtended", INTEGER)
def extended(b: Draft, x: Operand) -> Operand:
    pair = Type("struct", (2,), str(x.type))
    return b.emit(f"{listed(b.operands(x, 2))} : {pair}", pair)


@integers.op("BitFieldInsert BitFieldSExtract BitFieldUExtract", INTEGER)
def bit_field(b: Draft, x: Operand) -> Operand:
    values = b.operands(x, 2 if "Insert" in b.op else 1)
    number = SCALAR.of("i32")
    field = [b.position(width(x.type.element) // 2 + 1, number) for _ in ("offset", "count")]
    return b.emit(f"{listed(values + field)} : {x.type}, {number}, {number}", x.type)


def _bits(type: Type) -> int:
    return type.lanes * width(type.element)


def _dot(b: Draft, x: Operand, packing: str) -> Operand:
    least = _bits(x.type)  # MLIR asks for more than SPIR-V does: room for the whole operand.
    result = b.element(lambda e: is_integer(e) and width(e) >= least, x.type.member)
    operands = b.operands(x, 2) + ([b.operand(result)] if "AccSat" in b.op else [])
    return b.emit(f"{listed(operands)}{packing} : {x.type} -> {result}", result)


_DOTS = "SDot UDot SUDot SDotAccSat UDotAccSat SUDotAccSat"
integers.op(_DOTS, lambda type: vectors(is_integer)(type) and _bits(type) <= 64)(
    lambda b, x: _dot(b, x, "")
)
integers.op(_DOTS, lambda type: type == SCALAR.of("i32"), "packed")(
    lambda b, x: _dot(b, x, ", <PackedVectorFormat4x8Bit>")
)


def _orderings(*prefixes: str) -> str:
    relations = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
    return " ".join(prefix + relation for prefix in prefixes for relation in relations)


logic.op(f"IEqual INotEqual {_orderings('S', 'U')}", INTEGER)(test(2))
logic.op("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", BOOLEAN)(same_type(2))
logic.op("LogicalNot", BOOLEAN)(same_type(1))
logic.op("Select", lanes())(select_arm)
logic.op("Select", BOOLEAN, "condition", swept=False)(select_by)

floats.op("FOrdEqual FOrdNotEqual FUnordEqual FUnordNotEqual Ordered Unordered", FLOAT)(test(2))
floats.op(_orderings("FOrd", "FUnord"), FLOAT)(test(2))
floats.op("IsNan IsInf IsFinite", FLOAT)(test(1))
floats.op(
    "FNegate GL.FAbs GL.Floor GL.Ceil GL.Round GL.RoundEven GL.Fract GL.Sqrt GL.InverseSqrt "
    "CL.fabs CL.floor CL.ceil CL.round CL.rint CL.sqrt CL.rsqrt CL.exp CL.log CL.erf CL.sin CL.cos "
    "CL.tan CL.asin CL.acos CL.atan CL.sinh CL.cosh CL.tanh CL.asinh CL.acosh CL.atanh",
    FLOAT,
)(same_type(1))
floats.op(
    "GL.Exp GL.Exp2 GL.Log GL.Log2 GL.Sin GL.Cos GL.Tan GL.Asin GL.Acos GL.Atan GL.Sinh GL.Cosh "
    "GL.Tanh GL.Asinh GL.Acosh GL.Atanh",
    _NARROW_FLOAT,
)(same_type(1))
floats.op("FAdd FSub FMul FDiv FRem FMod GL.FMax GL.FMin CL.fmax CL.fmin CL.pow CL.atan2", FLOAT)(
    same_type(2)
)
floats.op("GL.Pow", _NARROW_FLOAT)(same_type(2))
floats.op("GL.Fma CL.fma", FLOAT)(same_type(3))

integers.op("CL.clz CL.ctz", INTEGER, since=24)(same_type(1))
floats.op("IsNormal", FLOAT, since=24)(test(1))
floats.op(
    "GL.Trunc CL.trunc CL.erfc CL.cbrt CL.exp2 CL.exp10 CL.expm1 CL.log2 CL.log10 CL.log1p",
    FLOAT,
    since=24,
)(same_type(1))
floats.op("GL.NMax GL.NMin CL.copysign CL.fmod", FLOAT, since=24)(same_type(2))
floats.op("GL.Atan2", _NARROW_FLOAT, since=24)(same_type(2))
logic.op("All Any", vectors(lambda element: element == "i1"), since=24)(
    lambda b, x: b.emit(f"{x} : {x.type}", BOOL)
)


@floats.op("CL.pown", FLOAT, since=24)
def pown(b: Draft, x: Operand) -> Operand:
    power = b.operand(x.type.of("i32"), ("0", "1", "2", "3", "-1"))
    return b.emit(f"{x}, {power} : {x.type}, {power.type} -> {x.type}", x.type)


@floats.op("Dot", vectors(is_float))
def dot(b: Draft, x: Operand) -> Operand:
    return b.emit(f"{listed(b.operands(x, 2))} : {x.type} -> {x.type.member}", x.type.member)


@floats.op("VectorTimesScalar", lambda type: vectors(is_float)(type) and type.lanes <= 4)
def vector_times_scalar(b: Draft, x: Operand) -> Operand:
    factor = b.operand(x.type.member)
    return b.emit(f"{x}, {factor} : ({x.type}, {factor.type}) -> {x.type}", x.type)


def _other(kind: Callable[[str], bool]) -> Callable[[str, str], bool]:
    return lambda source, result: kind(result) and result != source


casts.op("SConvert UConvert", INTEGER)(cast(_other(is_integer)))
casts.op("FConvert", FLOAT)(cast(_other(is_float)))
casts.op("ConvertSToF ConvertUToF", INTEGER)(cast(_other(is_float)))
casts.op("ConvertFToS ConvertFToU", FLOAT)(cast(_other(is_integer)))


@casts.op("Bitcast", lanes(is_number))
def bitcast(b: Draft, x: Operand) -> Operand:
    bits = _bits(x.type)

    def holding(element: str) -> Type:
        count = bits // width(element)
        return (SCALAR if count == 1 else vector(count)).of(element)

    def suits(element: str) -> bool:
        whole = is_number(element) and element != x.type.element and bits % width(element) == 0
        return whole and has_type(b.environment, holding(element))

    type = holding(b.element(suits, x.type).element)
    return b.emit(f"{x} : {x.type} to {type}", type)
