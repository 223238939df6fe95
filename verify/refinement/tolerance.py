"""Telling a real difference from one that rounding explains.

Where a value is approximate (a function such as `exp`, or an op under fast-math flags), it is
nudged both ways. A difference counts only if it survives every nudge, and exceeds what the nudges
move the two sides by. So the tolerance is the op's, and grows or shrinks with what follows it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from verify.ir.types import BF16, F16, F32, F64, FloatType
from verify.refinement.questions import Question, SameLane
from verify.terms.floats import result_format
from verify.terms.kernels import Column, decode, encode
from verify.terms.numpy_backend import Columns, evaluate
from verify.terms.term import Term, walk

TOLERANCE = {BF16: 2.0**-4, F16: 2.0**-7, F32: 2.0**-14, F64: 2.0**-20}
"""Both relative and absolute."""

_COMPARISONS = ("feq", "flt", "fsame")
_STEPS = ("fround", "fto")
_UNEVEN = ("sin", "cos", "tan", "fmod", "pow")
_NEARLY_STRAIGHT = 1 / 8  # Radians, over which a sine bends by less than the tolerance of f16.


def _directions(rough: Sequence[Term]) -> Iterator[dict[Term, int]]:
    """Up is 1, down is -1. Any two terms go both with and against each other.

    In the last one, 0 changes only the last bit.
    """
    for bit in range((len(rough) - 1).bit_length() + 1):
        for sign in (1, -1):
            yield {term: -sign if number >> bit & 1 else sign for number, term in enumerate(rough)}
    yield dict.fromkeys(rough, 0)


def _rounds(term: Term) -> bool:
    return term.op[0] == "f" and term.op not in (*_COMPARISONS, "fto")


def _nudged(roots: Sequence[Term], inputs: Columns, directions: Mapping[Term, int]) -> list[Column]:
    seen: dict[Term, Column] = {}

    def adjust(term: Term, bits: Column) -> Column:
        if term in directions:
            type = result_format(term)
            value = decode(bits, type)
            size = np.abs(value) + (term.op == "fapply")
            if term.op == "fadd":  # In another order, the operands need not cancel first.
                size = np.add(*(np.abs(decode(seen[arg], type)) for arg in term.args))
            moved = encode(value + directions[term] / 2 * TOLERANCE[type] * size, type)
            bits = np.where(np.isfinite(value), moved if directions[term] else bits ^ 1, bits)
        seen[term] = bits
        return bits

    return evaluate(roots, inputs, adjust)


def beyond_rounding(
    failure: Term, question: Question, inputs: Columns, rough: Collection[Term]
) -> Column:
    """The rows on which `failure` holds however the `rough` terms are rounded."""
    lane = question if isinstance(question, SameLane) else None
    sides = [*lane.source[:2], *lane.target[:2]] if lane else [question.wrong]
    uneven = list(filter(_is_uneven, walk(sides)))
    roots = list({failure, *sides, *uneven, *(arg for each in uneven for arg in each.args)})
    feeding = [term for term in walk([*sides, failure]) if term in rough]
    runs = [_nudged(roots, inputs, each) for each in _directions(list(filter(_rounds, feeding)))]
    runs.append(evaluate(roots, inputs))
    values = dict(zip(roots, map(np.array, zip(*runs, strict=True)), strict=True))
    stable: Column = (values[failure] != 0).all(axis=0)
    with np.errstate(all="ignore"):
        for each in uneven:
            stable &= ~_may_jump(each, values)
        if not lane:
            return stable
        ours, theirs = values[lane.source.bits], values[lane.target.bits]
        if lane.format:
            # A licensed op on constants was folded, and has left no term to nudge.
            folded = any(term.value is not None for term in feeding)
            differ = _floats_differ(ours, theirs, lane.format, TOLERANCE[lane.format] * folded)
        else:
            differ = _apart(ours, theirs)
    return stable & (differ | (values[lane.target.poison] != 0).all(axis=0))


def _is_uneven(term: Term) -> bool:
    """Whether its results at the nudged operands need not bound those at the operands between."""
    if term.op in _COMPARISONS:
        return term.args[0] is not term.args[1]
    return term.op in (*_STEPS, "fdiv") or (term.op == "fapply" and term.params[1] in _UNEVEN)


def _may_jump(term: Term, values: Mapping[Term, Column]) -> Column:
    """Whether the nudges take an uneven term across a step, a pole or much of a period."""
    if term.op in _COMPARISONS:
        return _may_meet(values[term.args[0]], values[term.args[1]], term.params[0])
    if term.op in _STEPS:
        return _varies(values[term])
    first, last = (decode(values[term.args[n]], term.params[0]) for n in (0, -1))
    if term.op == "fdiv":
        return _varies(np.signbit(last))
    if term.params[1] == "fmod":
        return _varies(np.nan_to_num(np.trunc(first / last)))
    if term.params[1] == "pow":  # A negative base has a power only at whole exponents.
        return (first < 0).any(axis=0) & _varies(np.nan_to_num(np.floor(last)))
    at_pole = _varies(np.cos(first) < 0) & (term.params[1] == "tan")
    return at_pole | (np.ptp(first, axis=0) > _NEARLY_STRAIGHT)


def _varies(runs: Column) -> Column:
    return np.asarray((runs != runs[0]).any(axis=0), bool)


def _may_meet(ours: Column, theirs: Column, type: FloatType) -> Column:
    """A nudge steps over the one rounding at which two values are equal."""
    a, b = decode(ours, type), decode(theirs, type)
    overlap = (a.min(axis=0) <= b.max(axis=0)) & (b.min(axis=0) <= a.max(axis=0))
    return overlap & (_varies(ours) | _varies(theirs))


def _apart(ours: Column, theirs: Column) -> Column:
    """Integers that rounding does not touch, or that are further apart than it moves them."""
    a, b = ours.astype(np.float64), theirs.astype(np.float64)
    far = np.abs(a - b).min(axis=0) > np.ptp(a, axis=0) + np.ptp(b, axis=0)
    return far | ~(_varies(ours) | _varies(theirs))


def _floats_differ(ours: Column, theirs: Column, type: FloatType, relative: float) -> Column:
    a, b = decode(ours, type), decode(theirs, type)
    apart = _below(a, b, type, relative) | _below(b, a, type, relative)
    zeros = ((a == 0) & (b == 0) & (ours != theirs)).all(axis=0)
    return apart | zeros | (np.isnan(a) != np.isnan(b)).all(axis=0)


def _spread(runs: Column) -> Column:
    """Of the finite values."""
    finite = np.isfinite(runs)
    highest, lowest = np.where(finite, runs, -np.inf), np.where(finite, runs, np.inf)
    return np.maximum(highest.max(axis=0) - lowest.min(axis=0), 0)


def _below(low: Column, high: Column, type: FloatType, relative: float) -> Column:
    """An infinity beside a huge number may be an overflow on the way, so it is no evidence."""
    top, bottom = low.max(axis=0), high.min(axis=0)
    smaller = np.minimum(np.abs(top), np.abs(bottom))
    huge = smaller > 2.0 ** (2 ** (type.width - type.fraction - 3))
    overflow = huge & (np.isinf(top) != np.isinf(bottom)) & (np.sign(top) == np.sign(bottom))
    margin = _spread(low) + _spread(high) + relative * np.where(np.isinf(smaller), 0, smaller)
    return (bottom - top > margin) & ~overflow
