"""Bitwise ops, shifts and bit fields."""

from functools import partial, reduce

from verify.dialects.forms import operand_list, require_kind, require_same
from verify.dialects.integer_rules import population, shift, shift_wraps
from verify.dialects.spirv.forms import (
    checked,
    first_type,
    is_integer,
    new_dialect,
    require_scalar_integers,
)
from verify.dialects.spirv.integers import BINARY, UNARY, decorated, unless_wrapping
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.ir.types import shape_of
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, poison_if
from verify.terms.term import Term, concat, ite

dialect = new_dialect()
elementwise = dialect.elementwise

elementwise("spirv.BitwiseAnd", BINARY)(lambda m, a, b: a & b)
elementwise("spirv.BitwiseOr", BINARY)(lambda m, a, b: a | b)
elementwise("spirv.BitwiseXor", BINARY)(lambda m, a, b: a ^ b)
elementwise("spirv.Not", UNARY)(lambda m, a: ~a)
elementwise("spirv.BitCount", UNARY)(lambda m, a: population(a))


@elementwise("spirv.BitReverse", UNARY)
def bit_reverse(m: Machine, value: Term) -> Term:
    return reduce(concat, (value.extract(position, 1) for position in range(value.width)))


def _shift_typing(op: Operation) -> None:
    value, amount = op.operand_types
    require_same(op.type, value)
    require_kind(value, is_integer)
    require_kind(amount, is_integer)
    require(shape_of(value) == shape_of(amount), f"cannot shift {value} by {amount}")


SHIFT = checked(Form("$0, $1 $attrs : $T0, $T1", _shift_typing, 2, infer=first_type))

elementwise("spirv.ShiftRightLogical", SHIFT)(lambda m, a, b: shift(Term.lshr, a, b))
elementwise("spirv.ShiftRightArithmetic", SHIFT)(lambda m, a, b: shift(Term.ashr, a, b))


@elementwise("spirv.ShiftLeftLogical", decorated(SHIFT))
def shift_left_logical(m: Machine, value: Term, amount: Term) -> Term | Poisoned:
    distance = amount.zext(value.width)
    if amount.width > value.width:
        distance = ite(amount.ult(value.width), distance, value.width)
    shifted = shift(Term.__lshift__, value, amount)
    return unless_wrapping(m, partial(shift_wraps, value, distance), shifted)


def _field_form(values: int) -> Form:
    """Some values of one type, then a scalar offset and count."""

    def typing(op: Operation) -> None:
        require_same(op.type, *op.operand_types[:values])
        require_kind(op.type, is_integer)
        require_scalar_integers(*op.operand_types[values:])

    template = f"{operand_list(values + 2)} $attrs : $T0, $T{values}, $T{values + 1}"
    return checked(Form(template, typing, values + 2, infer=first_type))


def _field(base: Term, offset: Term, count: Term) -> tuple[Term, Term, Term]:
    """Whether the field sticks out of the base, its offset, and a mask of its length."""
    wide = max(offset.width, count.width) + 1
    outside = (offset.zext(wide) + count.zext(wide)).ugt(base.width)
    return outside, offset.zext(base.width), ~(base.like(-1) << count.zext(base.width))


@elementwise("spirv.BitFieldInsert", _field_form(2))
def bit_field_insert(m: Machine, base: Term, insert: Term, offset: Term, count: Term) -> Poisoned:
    outside, low, mask = _field(base, offset, count)
    return poison_if(outside, base & ~(mask << low) | (insert & mask) << low)


@elementwise("spirv.BitFieldUExtract", _field_form(1))
def bit_field_u_extract(m: Machine, base: Term, offset: Term, count: Term) -> Poisoned:
    outside, low, mask = _field(base, offset, count)
    return poison_if(outside, base.lshr(low) & mask)


@elementwise("spirv.BitFieldSExtract", _field_form(1))
def bit_field_s_extract(m: Machine, base: Term, offset: Term, count: Term) -> Poisoned:
    outside, low, mask = _field(base, offset, count)
    sign = mask ^ mask.lshr(1)
    return poison_if(outside, (base.lshr(low) & mask ^ sign) - sign)
