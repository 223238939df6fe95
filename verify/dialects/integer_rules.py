"""Scalar rules on integers that several dialects share."""

from collections.abc import Callable
from functools import reduce

from verify.dialects.forms import result_width
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, poison_if
from verify.terms.term import FALSE, TRUE, Term, ite

Binary = Callable[[Term, Term], Term]

COMPARISONS: dict[str, Binary] = {
    name: getattr(Term, name)
    for name in ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
}
"""In the order of MLIR's predicate numbers."""


def compare(m: Machine, a: Term, b: Term) -> Term:
    return COMPARISONS[m["predicate"]](a, b)


def sign_extend(m: Machine, value: Term) -> Term:
    return value.sext(result_width(m))


def zero_extend(m: Machine, value: Term) -> Term:
    return value.zext(result_width(m))


def wraps(operation: Binary, a: Term, b: Term, *, signed: bool) -> Term:
    """Whether an addition, subtraction or multiplication loses its true result."""
    extend = Term.sext if signed else Term.zext
    width = 2 * a.width if operation is Term.__mul__ else a.width + 1
    return operation(extend(a, width), extend(b, width)).ne(extend(operation(a, b), width))


def shift_wraps(value: Term, amount: Term, *, signed: bool) -> Term:
    return (Term.ashr if signed else Term.lshr)(value << amount, amount).ne(value)


def shift(operation: Binary, value: Term, amount: Term) -> Poisoned:
    """The amount is unsigned, and may have another width."""
    return poison_if(amount.uge(value.width), operation(value, amount.zext(value.width)))


def guard_division(m: Machine, a: Term, b: Term, *, signed: bool) -> None:
    dividend, divisor = m.operands
    unknown = TRUE if divisor.undefined else divisor.poison
    m.undefined_if(b.eq(0) | unknown, "a divisor that is zero, poison or undefined")
    overflows = (a.is_lowest | dividend.poison) & b.eq(-1) if signed else FALSE
    m.undefined_if(overflows, "the lowest value divided by -1")


def divu(m: Machine, a: Term, b: Term) -> Term:
    guard_division(m, a, b, signed=False)
    return a.udiv(b)


def divs(m: Machine, a: Term, b: Term) -> Term:
    guard_division(m, a, b, signed=True)
    return a.sdiv(b)


def remu(m: Machine, a: Term, b: Term) -> Term:
    guard_division(m, a, b, signed=False)
    return a.urem(b)


def rems(m: Machine, a: Term, b: Term) -> Term:
    guard_division(m, a, b, signed=True)
    return a.srem(b)


def ceildivu(m: Machine, a: Term, b: Term) -> Term:
    guard_division(m, a, b, signed=False)
    return ite(a.eq(0), a.like(0), (a - 1).udiv(b) + 1)


def ceildivs(m: Machine, a: Term, b: Term) -> Term:
    quotient = divs(m, a, b)
    return ite(a.srem(b).ne(0) & ~(a.is_negative ^ b.is_negative), quotient + 1, quotient)


def floordivs(m: Machine, a: Term, b: Term) -> Term:
    quotient = divs(m, a, b)
    return ite(a.srem(b).ne(0) & (a.is_negative ^ b.is_negative), quotient - 1, quotient)


def maxs(m: Machine, a: Term, b: Term) -> Term:
    return ite(a.slt(b), b, a)


def maxu(m: Machine, a: Term, b: Term) -> Term:
    return ite(a.ult(b), b, a)


def mins(m: Machine, a: Term, b: Term) -> Term:
    return ite(a.slt(b), a, b)


def minu(m: Machine, a: Term, b: Term) -> Term:
    return ite(a.ult(b), a, b)


def full_product(a: Term, b: Term, *, signed: bool) -> tuple[Term, Term]:
    """The low and the high half."""
    extend = Term.sext if signed else Term.zext
    return a * b, (extend(a, 2 * a.width) * extend(b, 2 * a.width)).extract(a.width, a.width)


def _zeros_before_a_one(value: Term, positions: range) -> Term:
    count = value.like(value.width)
    for zeros, position in reversed(list(enumerate(positions))):
        count = ite(value.extract(position, 1), value.like(zeros), count)
    return count


def leading_zeros(value: Term) -> Term:
    return _zeros_before_a_one(value, range(value.width)[::-1])


def trailing_zeros(value: Term) -> Term:
    return _zeros_before_a_one(value, range(value.width))


def population(value: Term) -> Term:
    """How many bits are set."""
    bits = (value.extract(n, 1).zext(value.width.bit_length()) for n in range(value.width))
    return reduce(Term.__add__, bits).zext(value.width)
