"""Combining only the lanes that a mask sets."""

from collections.abc import Sequence
from math import inf, nan

from verify.dialects.forms import is_float
from verify.dialects.vector.kinds import combined, rounds
from verify.ir.types import Type, element_of
from verify.semantics.lanes import Lane, Lanes, parts
from verify.semantics.machine import Machine
from verify.terms.floats import Float
from verify.terms.term import FALSE, Term, any_of, const


def blended(m: Machine, mask: Lanes, on: Lanes, off: Lanes) -> Lanes:
    """Lane by lane, as `arith.select` chooses."""

    def lane(bit: Lane, a: Lane, b: Lane) -> Lane:
        [chosen] = m.select(bit.bits, (a,), (b,))
        return chosen._replace(poison=chosen.poison | bit.poison)

    return tuple(map(lane, map(m.use, mask), on, off))


def combined_where(m: Machine, start: Lanes, lanes: Lanes, mask: Lanes) -> Lane:
    """`start`, if there is one, and the lanes that the mask sets. With neither, the identity."""
    type, mask = element_of(m.op.type), tuple(map(m.use, mask))
    pairs = [(lane, bit) for lane, bit in zip(lanes, mask, strict=True) if bit.bits is not FALSE]
    identity = Lane(_identity(m, type))
    if len(pairs) == 1 and start:
        [(lane, bit)] = pairs
        [total] = blended(m, (bit,), (combined(m, (*start, lane)),), start)
    elif pairs:
        # Under `nnan` or `ninf` an identity may be poison, so another lane that is set stands in.
        idempotent = is_float(type) and not rounds(m.op)
        spare = _first_set(m, start, pairs) if idempotent else identity
        terms = [m.select(bit.bits, (lane,), (spare,))[0] for lane, bit in pairs]
        total = combined(m, (*start, *terms) if rounds(m.op) else (*terms, *start))
    else:
        total = start[0] if start else identity
    if not start and is_float(type):
        empty = Lane(const(0, m.width(type))) if m["kind"] == "add" else identity
        [total] = m.select(any_of(bit.bits for bit in mask), (total,), (empty,))
    return total._replace(poison=total.poison | any_of(bit.poison for bit in mask))


def combined_in_groups(m: Machine, starts: Lanes, groups: Sequence[Lanes], mask: Lanes) -> Lanes:
    pairs = enumerate(zip(groups, parts(mask, len(groups[0])), strict=True))
    return tuple(combined_where(m, starts[n : n + 1], *pair) for n, pair in pairs)


def _first_set(m: Machine, start: Lanes, pairs: Sequence[tuple[Lane, Lane]]) -> Lane:
    if start:
        return start[0]
    found: Lanes = (pairs[-1][0],)
    for lane, bit in reversed(pairs[:-1]):
        found = m.select(bit.bits, (lane,), found)
    return found[0]


def _identity(m: Machine, type: Type) -> Term:
    if is_float(type):
        number = {"add": -0.0, "mul": 1.0, "minimumf": inf, "maximumf": -inf}.get(m["kind"], nan)
        return Float.of(number, m.format(type)).bits
    lowest = 1 << m.width(type) - 1
    numbers = {"mul": 1, "and": -1, "minui": -1, "minsi": lowest - 1, "maxsi": lowest}
    return const(numbers.get(m["kind"], 0), m.width(type))
