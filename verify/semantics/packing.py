"""The atomic `and` and `or` with which a narrow element is stored into a word.

They work bit by bit. Poison for the whole word would spoil the elements beside the one stored.
"""

from math import gcd
from typing import NamedTuple

from verify.semantics.allocations import frozen
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.terms.term import FALSE, TRUE, Term, concat, ite, substitute


def bitwise(m: Machine, old: Lanes, operand: Lanes, *, clears: bool) -> Lanes:
    [word], (bits, poison, _) = frozen(m, old), m.use(operand[0])
    if poison is not FALSE:
        [noise] = frozen(m, (Lane(bits, poison),))
        bits = noise.bits if clears else noise.bits & _may_be_set(bits)
    return (Lane(word.bits & bits if clears else word.bits | bits),)


class Field(NamedTuple):
    """Some bits of a word, from bit `start`, and the part of an operand that lies over them."""

    start: Exact
    operand: Lane


def field_of(operand: Lane, *, clears: bool) -> Field | None:
    """The one aligned field that an `and` or an `or` plainly keeps to.

    To update only that is the same, but leaves a solver narrow stores to compare with the source's.
    """
    shifted = ~operand.bits if clears else operand.bits
    if shifted.op != "shl" or operand.undefined:
        return None
    value, amount = shifted.args
    start = Exact.small(amount, shifted.width)
    width = gcd(start.alignment, shifted.width) if start else shifted.width
    if not start or width in (1, shifted.width):
        return None
    poison = substitute(operand.poison, {amount.ult(shifted.width): TRUE})
    if value.extract(width, value.width - width).value != 0 or (clears and poison is not FALSE):
        return None
    low = value.extract(0, width)
    return Field(start, Lane(~low if clears else low, poison))


def _may_be_set(term: Term) -> Term:
    """The bits that masks and shifts leave, whatever was masked and shifted."""
    every = term.like(-1)
    if term.op == "concat":
        high, low = (x if x.value == 0 else _may_be_set(x) for x in term.args)
        return concat(high, low)
    if term.op == "and" and term.args[1].value is not None:
        return term.args[1] & _may_be_set(term.args[0])
    if term.op == "shl":
        value, amount = term.args
        return ite(amount.ult(term.width), _may_be_set(value) << amount, every)
    return every
