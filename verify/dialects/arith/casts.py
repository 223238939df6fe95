"""Casts between integers, floats and indices."""

from dataclasses import replace
from typing import Any

from verify.dialects import float_rules, rounding
from verify.dialects.arith.forms import NON_NEGATIVE, OVERFLOW, new_dialect
from verify.dialects.forms import (
    FASTMATH,
    cast,
    is_float,
    is_signless,
    require_kind,
    result_format,
    result_width,
)
from verify.dialects.integer_rules import (
    sign_extend,
    zero_extend,
)
from verify.dialects.rounding import ROUNDING
from verify.ir.attributes import storage_width
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.ir.traits import KEEPS_ELEMENTS_APART
from verify.ir.types import INDEX, Type, element_of
from verify.semantics import carriers
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, lanewise, poison_if
from verify.terms.floats import Float
from verify.terms.term import FALSE, Term, any_of

dialect = new_dialect()
op, elementwise = dialect.op, dialect.elementwise


def _resizing(kind: Any, *, wider: bool) -> Form:
    def allowed(source: Type, result: Type) -> bool:
        small, large = (source, result) if wider else (result, source)
        return kind(source) and kind(result) and storage_width(small) < storage_width(large)

    return cast(allowed)


_WIDENING = _resizing(is_signless, wider=True)
_INDEX_CAST = cast(lambda a, b: (a == INDEX and is_signless(b)) or (is_signless(a) and b == INDEX))
_TO_FLOAT = cast(lambda a, b: is_signless(a) and is_float(b))
_TO_INTEGER = cast(lambda a, b: is_float(a) and is_signless(b))
_REFORMATTING = cast(
    lambda a, b: is_float(a) and is_float(b) and a != b and storage_width(a) == storage_width(b)
)
_CAST_FASTMATH = replace(FASTMATH, since=19)


elementwise("arith.extsi", _WIDENING, was=[("sexti", 13)])(sign_extend)
elementwise("arith.index_cast", _INDEX_CAST)(sign_extend)


def _is_broken(m: Machine, value: Term) -> Term:
    """Whether the promise of `nneg` is."""
    return value.is_negative if m["nneg"] else FALSE


@elementwise("arith.index_castui", _INDEX_CAST.having(NON_NEGATIVE), since=16)
@elementwise("arith.extui", _WIDENING.having(NON_NEGATIVE), was=[("zexti", 13)])
def extui(m: Machine, value: Term) -> Poisoned:
    return poison_if(_is_broken(m, value), zero_extend(m, value))


@elementwise(
    "arith.trunci", _resizing(is_signless, wider=False).having(replace(OVERFLOW, since=21))
)
def trunci(m: Machine, value: Term) -> Poisoned:
    low = value.extract(0, result_width(m))
    restored = ((low.sext if f == "nsw" else low.zext)(value.width) for f in sorted(m["overflow"]))
    return poison_if(any_of(value.ne(back) for back in restored), low)


@elementwise(
    "arith.extf", _resizing(is_float, wider=True).having(_CAST_FASTMATH), was=[("fpext", 13)]
)
def extf(m: Machine, value: Float) -> Float:
    return value.convert(result_format(m))


@elementwise(
    "arith.truncf",
    _resizing(is_float, wider=False).having(ROUNDING, _CAST_FASTMATH),
    was=[("fptrunc", 13)],
)
@elementwise("arith.convertf", _REFORMATTING.having(ROUNDING, FASTMATH), since=24)
def truncf(m: Machine, value: Float) -> Float:
    return rounding.convert(m, value, m["roundingmode"])


@elementwise("arith.sitofp", _TO_FLOAT)
def sitofp(m: Machine, value: Term) -> Float:
    return float_rules.from_int(m, value, signed=True)


@elementwise("arith.uitofp", _TO_FLOAT.having(NON_NEGATIVE))
def uitofp(m: Machine, value: Term) -> Poisoned:
    return poison_if(_is_broken(m, value), float_rules.from_int(m, value, signed=False))


@elementwise("arith.fptosi", _TO_INTEGER)
def fptosi(m: Machine, value: Float) -> Poisoned:
    whole, fits = value.to_int(result_width(m), signed=True)
    return poison_if(~fits, whole)


@elementwise("arith.fptoui", _TO_INTEGER)
def fptoui(m: Machine, value: Float) -> Poisoned:
    whole, fits = value.to_int(result_width(m), signed=False)
    return poison_if(~fits, whole)


def _bitcast_typing(op: Operation) -> None:
    cast(lambda a, b: storage_width(a) == storage_width(b)).typing(op)
    for type in (op.type, *op.operand_types):
        require_kind(type, lambda element: is_float(element) or is_signless(element))


@op(
    "arith.bitcast",
    Form("$0 $attrs : $T0 to $R", _bitcast_typing, 1, traits=KEEPS_ELEMENTS_APART),
    since=14,
)
def bitcast(m: Machine, value: Any) -> Any:
    source, result = element_of(m.op.operands[0].type), element_of(m.op.type)
    if source == result:
        return value
    return lanewise(m, lambda lanes: carriers.bitcast(m, tuple(lanes), source, result), value)
