"""The atomic `and` and `or` with which a narrow element is stored into a word.

They work bit by bit. Poison for the whole word would spoil the elements beside the one stored.
"""

from verify.semantics.allocations import frozen
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.terms.term import FALSE, Term, concat, ite


def bitwise(m: Machine, old: Lanes, operand: Lanes, *, clears: bool) -> Lanes:
    [word], (bits, poison, _) = frozen(m, old), m.use(operand[0])
    if poison is not FALSE:
        [noise] = frozen(m, (Lane(bits, poison),))
        bits = noise.bits if clears else noise.bits & _may_be_set(bits)
    return (Lane(word.bits & bits if clears else word.bits | bits),)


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
