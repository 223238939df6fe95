"""Conversions between number types, and Bitcast."""

from dataclasses import replace
from functools import partial

from verify.dialects import float_rules, integer_rules, rounding
from verify.dialects.forms import Kind, is_float, require_kind, result_width
from verify.dialects.spirv.forms import (
    cast,
    checked,
    is_integer,
    is_number,
    is_unsigned,
    new_dialect,
)
from verify.dialects.spirv.integers import overflow_if
from verify.ir.attributes import storage_width
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Keyword
from verify.ir.text.syntax import Form
from verify.ir.types import PointerType, element_of, lane_count
from verify.semantics import carriers, held_pointers
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.pointers import Pointer
from verify.semantics.scalars import Poisoned
from verify.terms.floats import Float
from verify.terms.term import Term

dialect = new_dialect()
elementwise = dialect.elementwise


def _resizing(operand: Kind, result: Kind) -> Form:
    return cast(lambda a, b: operand(a) and result(b) and storage_width(a) != storage_width(b))


def _to_integer(m: Machine, value: Float, *, signed: bool) -> Term | Poisoned:
    whole, fits = value.to_int(result_width(m), signed=signed)
    return overflow_if(m, ~fits, whole)


_TO_FLOAT = cast(lambda a, b: is_integer(a) and is_float(b))
_TO_INTEGER = cast(lambda a, b: is_float(a) and is_integer(b))
_TO_UNSIGNED = cast(lambda a, b: is_float(a) and is_unsigned(b))

elementwise("spirv.SConvert", _resizing(is_integer, is_integer))(integer_rules.sign_extend)
elementwise("spirv.UConvert", _resizing(is_integer, is_unsigned))(integer_rules.zero_extend)
elementwise("spirv.ConvertSToF", _TO_FLOAT)(partial(float_rules.from_int, signed=True))
elementwise("spirv.ConvertUToF", _TO_FLOAT)(partial(float_rules.from_int, signed=False))
elementwise("spirv.ConvertFToS", _TO_INTEGER)(partial(_to_integer, signed=True))
elementwise("spirv.ConvertFToU", _TO_UNSIGNED)(partial(_to_integer, signed=False))


_MODES = {"RTE": "to_nearest_even", "RTZ": "toward_zero", "RTP": "upward", "RTN": "downward"}
_MODE = Keyword(
    "fp_rounding_mode", None, since=20, cases=tuple(_MODES), mnemonic="#spirv.fp_rounding_mode"
)


@elementwise("spirv.FConvert", replace(_resizing(is_float, is_float), attributes=(_MODE,)))
def fconvert(m: Machine, value: Float) -> Float:
    return rounding.convert(m, value, _MODES.get(m["fp_rounding_mode"]))


def _bitcast_typing(op: Operation) -> None:
    types = source, result = op.operands[0].type, op.type
    require(source != result, "must change the type")
    if all(isinstance(type, PointerType) for type in types):
        return
    for type in types:
        require_kind(type, is_number)
    have, want = (lane_count(type) * storage_width(element_of(type)) for type in types)
    require(have == want, f"cannot cast the {have} bits of {source} to the {want} of {result}")


@dialect.op("spirv.Bitcast", checked(Form("$0 $attrs : $T0 to $R", _bitcast_typing, 1)))
def bitcast(m: Machine, value: Lanes | Pointer) -> Lanes | Pointer:
    if isinstance(value, Pointer):
        if held_pointers.holds_pointers(value):
            raise Unsupported("the bits of a pointer")
        return value
    return carriers.bitcast(m, value, element_of(m.op.operands[0].type), element_of(m.op.type))
