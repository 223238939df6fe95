"""The `arith` dialect. In version 13 its ops have no prefix."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from verify.dialects import float_rules, integer_rules
from verify.dialects.forms import (
    FASTMATH,
    cast,
    is_float,
    is_integer,
    is_signless,
    predicate,
    require_kind,
    require_same,
    result_format,
    result_width,
    same_type,
)
from verify.dialects.integer_rules import (
    Binary,
    shift,
    shift_wraps,
    sign_extend,
    wraps,
    zero_extend,
)
from verify.ir.attributes import storage_width
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import DenseElements, Flags, Keyword, Switch
from verify.ir.text.syntax import Form, Spelling
from verify.ir.traits import KEEPS_ELEMENTS_APART, PURE
from verify.ir.types import I1, INDEX, IntType, Type, element_of, with_element
from verify.semantics import carriers
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, lanewise, poison_if
from verify.terms.floats import Float
from verify.terms.term import FALSE, Term, any_of

dialect = Dialect(renamed=lambda name: [(name.removeprefix("arith."), 13)], traits=PURE)
op, elementwise = dialect.op, dialect.elementwise

OVERFLOW = Flags(
    "overflow", keys=("overflowFlags",), since=18, cases=("nsw", "nuw"), mnemonic="#arith.overflow"
)
EXACT = Switch("exact", keys=("isExact",), since=22)
ROUNDING = Keyword(
    "roundingmode",
    default=None,
    since=19,
    cases=("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"),
    number_type="i32",
)

INTEGER = same_type(2, is_integer)
WRAPPING = INTEGER.having(OVERFLOW)
MAYBE_EXACT = INTEGER.having(EXACT)
FLOAT = same_type(2, is_float).having(FASTMATH)


def _constant_typing(op: Operation) -> None:
    require_same(op.type, op["value"].type)
    require(not isinstance(op.type, IntType) or is_signless(op.type), "must be signless")


VALUE = DenseElements("value")


@op(
    "arith.constant",
    Form("$attrs $value", _constant_typing, 0, 1, (VALUE,), lambda op: [op["value"].type]),
)
def constant(m: Machine) -> Any:
    return carriers.constant(m, m["value"], m.op.type)


def _wrapping(m: Machine, operation: Binary, a: Term, b: Term) -> Poisoned:
    broken = (wraps(operation, a, b, signed=flag == "nsw") for flag in sorted(m["overflow"]))
    return poison_if(any_of(broken), operation(a, b))


@elementwise("arith.addi", WRAPPING)
def addi(m: Machine, a: Term, b: Term) -> Poisoned:
    return _wrapping(m, Term.__add__, a, b)


@elementwise("arith.subi", WRAPPING)
def subi(m: Machine, a: Term, b: Term) -> Poisoned:
    return _wrapping(m, Term.__sub__, a, b)


@elementwise("arith.muli", WRAPPING)
def muli(m: Machine, a: Term, b: Term) -> Poisoned:
    return _wrapping(m, Term.__mul__, a, b)


@elementwise("arith.divui", MAYBE_EXACT, was=[("divi_unsigned", 13)])
def divui(m: Machine, a: Term, b: Term) -> Poisoned:
    return poison_if(a.urem(b).ne(0) if m["exact"] else FALSE, integer_rules.divu(m, a, b))


@elementwise("arith.divsi", MAYBE_EXACT, was=[("divi_signed", 13)])
def divsi(m: Machine, a: Term, b: Term) -> Poisoned:
    return poison_if(a.srem(b).ne(0) if m["exact"] else FALSE, integer_rules.divs(m, a, b))


elementwise("arith.remui", INTEGER, was=[("remi_unsigned", 13)])(integer_rules.remu)
elementwise("arith.remsi", INTEGER, was=[("remi_signed", 13)])(integer_rules.rems)
elementwise("arith.ceildivui", INTEGER, since=14)(integer_rules.ceildivu)
elementwise("arith.ceildivsi", INTEGER, was=[("ceildivi_signed", 13)])(integer_rules.ceildivs)
elementwise("arith.floordivsi", INTEGER, was=[("floordivi_signed", 13)])(integer_rules.floordivs)
elementwise("arith.maxsi", INTEGER, since=14)(integer_rules.maxs)
elementwise("arith.maxui", INTEGER, since=14)(integer_rules.maxu)
elementwise("arith.minsi", INTEGER, since=14)(integer_rules.mins)
elementwise("arith.minui", INTEGER, since=14)(integer_rules.minu)
elementwise("arith.andi", INTEGER, was=[("and", 13)])(lambda m, a, b: a & b)
elementwise("arith.ori", INTEGER, was=[("or", 13)])(lambda m, a, b: a | b)
elementwise("arith.xori", INTEGER, was=[("xor", 13)])(lambda m, a, b: a ^ b)


@elementwise("arith.shli", WRAPPING, was=[("shift_left", 13)])
def shli(m: Machine, value: Term, amount: Term) -> Poisoned:
    broken = (shift_wraps(value, amount, signed=flag == "nsw") for flag in sorted(m["overflow"]))
    return poison_if(any_of(broken), shift(Term.__lshift__, value, amount))


def _shift_right(m: Machine, operation: Binary, value: Term, amount: Term) -> Poisoned:
    inexact = (value.lshr(amount) << amount).ne(value) if m["exact"] else FALSE
    return poison_if(inexact, shift(operation, value, amount))


@elementwise("arith.shrui", MAYBE_EXACT, was=[("shift_right_unsigned", 13)])
def shrui(m: Machine, value: Term, amount: Term) -> Poisoned:
    return _shift_right(m, Term.lshr, value, amount)


@elementwise("arith.shrsi", MAYBE_EXACT, was=[("shift_right_signed", 13)])
def shrsi(m: Machine, value: Term, amount: Term) -> Poisoned:
    return _shift_right(m, Term.ashr, value, amount)


def _carry_typing(op: Operation) -> None:
    INTEGER.typing(op)
    require_same(op.results[1].type, with_element(op.type, I1))


def _product_typing(op: Operation) -> None:
    INTEGER.typing(op)
    require_same(op.type, op.results[1].type)


PRODUCT = Form("$0, $1 $attrs : $T0", _product_typing, 2, 2, infer=lambda op: op.operand_types)


@elementwise("arith.addui_extended", Form("$0, $1 $attrs : $R, $R", _carry_typing, 2, 2), since=16)
def addui_extended(m: Machine, a: Term, b: Term) -> tuple[Term, Term]:
    return a + b, (a + b).ult(a)


@elementwise("arith.mulsi_extended", PRODUCT, since=16)
def mulsi_extended(m: Machine, a: Term, b: Term) -> tuple[Term, Term]:
    return integer_rules.full_product(a, b, signed=True)


@elementwise("arith.mului_extended", PRODUCT, since=16)
def mului_extended(m: Machine, a: Term, b: Term) -> tuple[Term, Term]:
    return integer_rules.full_product(a, b, signed=False)


elementwise("arith.negf", same_type(1, is_float).having(FASTMATH))(lambda m, a: -a)
elementwise("arith.addf", FLOAT)(lambda m, a, b: a + b)
elementwise("arith.subf", FLOAT)(lambda m, a, b: a - b)
elementwise("arith.mulf", FLOAT)(lambda m, a, b: a * b)
elementwise("arith.divf", FLOAT)(lambda m, a, b: a / b)
elementwise("arith.maximumf", FLOAT, since=14, was=[("arith.maxf", 17)])(float_rules.maximum)
elementwise("arith.minimumf", FLOAT, since=14, was=[("arith.minf", 17)])(float_rules.minimum)
elementwise("arith.maxnumf", FLOAT, since=18)(float_rules.maxnum)
elementwise("arith.minnumf", FLOAT, since=18)(float_rules.minnum)


@elementwise("arith.remf", FLOAT)
def remf(m: Machine, a: Float, b: Float) -> Float | Poisoned:
    return float_rules.in_domain(m, b.is_zero, a.apply("fmod", b))


def _comparison(form: Form, cases: Sequence[str]) -> Form:
    attributes = (Keyword("predicate", cases=tuple(cases)), *form.attributes)
    return replace(form, template=f"$predicate, {form.template}", attributes=attributes)


_INTEGER_COMPARISON = _comparison(predicate(2, is_integer), list(integer_rules.COMPARISONS))
elementwise("arith.cmpi", _INTEGER_COMPARISON)(integer_rules.compare)


_FLOAT_PREDICATE = predicate(2, is_float).having(replace(FASTMATH, since=18))


@elementwise("arith.cmpf", _comparison(_FLOAT_PREDICATE, list(float_rules.COMPARISONS)))
def cmpf(m: Machine, a: Float, b: Float) -> Term:
    return float_rules.COMPARISONS[m["predicate"]](a, b)


def _select_typing(op: Operation) -> None:
    condition, *arms = op.operand_types
    require_same(op.type, *arms)
    require(condition in (I1, with_element(op.type, I1)), f"cannot choose by a {condition}")


def _by_lane(op: Operation) -> bool:
    return op.operands[0].type != I1


@op(
    "arith.select",
    Form("$0, $1, $2 $attrs : $R", _select_typing, 3, traits=KEEPS_ELEMENTS_APART),
    was=[("select", 14)],
    also=[
        Spelling("arith.select", "$0, $1, $2 $attrs : $T0, $R", since=15, when=_by_lane),
        Spelling("select", "$0, $1, $2 $attrs : $T0, $R", until=14, when=_by_lane),
    ],
)
def select(m: Machine, *operands: Any) -> Any:
    def each(lanes: Sequence[Lane]) -> Lanes:
        condition = m.use(lanes[0])
        [chosen] = m.select(condition.bits, (lanes[1],), (lanes[2],))
        return (chosen._replace(poison=chosen.poison | condition.poison),)

    return lanewise(m, each, *operands)


def _resizing(kind: Any, *, wider: bool) -> Form:
    def allowed(source: Type, result: Type) -> bool:
        small, large = (source, result) if wider else (result, source)
        return kind(source) and kind(result) and storage_width(small) < storage_width(large)

    return cast(allowed)


_WIDENING = _resizing(is_signless, wider=True)
_INDEX_CAST = cast(lambda a, b: (a == INDEX and is_signless(b)) or (is_signless(a) and b == INDEX))
_TO_FLOAT = cast(lambda a, b: is_signless(a) and is_float(b))
_TO_INTEGER = cast(lambda a, b: is_float(a) and is_signless(b))
_CAST_FASTMATH = replace(FASTMATH, since=19)


elementwise("arith.extsi", _WIDENING, was=[("sexti", 13)])(sign_extend)
elementwise("arith.extui", _WIDENING, was=[("zexti", 13)])(zero_extend)
elementwise("arith.index_cast", _INDEX_CAST)(sign_extend)
elementwise("arith.index_castui", _INDEX_CAST, since=16)(zero_extend)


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
def truncf(m: Machine, value: Float) -> Float:
    if m["roundingmode"] in (None, "to_nearest_even"):
        return value.convert(result_format(m))
    declared: Any = element_of(m.op.type)
    rounded = float_rules.narrow(value, declared, m["roundingmode"]).convert(result_format(m))
    if declared not in m.setup.widened:
        return rounded
    folded = value.bits.value is not None  # With excess precision it need not be rounded at all.
    unrounded = value.convert(rounded.type)
    return rounded.where(m.choose("directed", 1, value.value, guess=folded), unrounded)


@elementwise("arith.sitofp", _TO_FLOAT)
def sitofp(m: Machine, value: Term) -> Float:
    return float_rules.from_int(m, value, signed=True)


@elementwise("arith.uitofp", _TO_FLOAT)
def uitofp(m: Machine, value: Term) -> Float:
    return float_rules.from_int(m, value, signed=False)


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
