"""Integer arithmetic and comparisons."""

from verify.dialects import integer_rules
from verify.dialects.arith.forms import EXACT, OVERFLOW, comparison, new_dialect
from verify.dialects.forms import (
    is_integer,
    predicate,
    require_same,
    same_type,
)
from verify.dialects.integer_rules import (
    Binary,
    shift,
    shift_wraps,
    wraps,
)
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.ir.types import I1, with_element
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, poison_if
from verify.terms.term import FALSE, Term, any_of

dialect = new_dialect()
elementwise = dialect.elementwise

INTEGER = same_type(2, is_integer)
WRAPPING = INTEGER.having(OVERFLOW)
MAYBE_EXACT = INTEGER.having(EXACT)


def _wrapping(m: Machine, operation: Binary, a: Term, b: Term) -> Poisoned:
    if not m["overflow"]:
        return Poisoned(FALSE, operation(a, b))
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


CARRY = Form("$0, $1 $attrs : $R, $R", _carry_typing, 2, 2)
PRODUCT = Form("$0, $1 $attrs : $T0", _product_typing, 2, 2, infer=lambda op: op.operand_types)


@elementwise("arith.subui_extended", CARRY, since=24)
def subui_extended(m: Machine, a: Term, b: Term) -> tuple[Term, Term]:
    return a - b, a.ult(b)


@elementwise("arith.addui_extended", CARRY, since=16)
def addui_extended(m: Machine, a: Term, b: Term) -> tuple[Term, Term]:
    return a + b, (a + b).ult(a)


@elementwise("arith.mulsi_extended", PRODUCT, since=16)
def mulsi_extended(m: Machine, a: Term, b: Term) -> tuple[Term, Term]:
    return integer_rules.full_product(a, b, signed=True)


@elementwise("arith.mului_extended", PRODUCT, since=16)
def mului_extended(m: Machine, a: Term, b: Term) -> tuple[Term, Term]:
    return integer_rules.full_product(a, b, signed=False)


_COMPARISON = comparison(predicate(2, is_integer), integer_rules.COMPARISONS)
elementwise("arith.cmpi", _COMPARISON)(integer_rules.compare)
