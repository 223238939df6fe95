"""Telling a real difference from one that rounding explains.

Where a value is approximate (a function such as `exp`, or an op under fast-math flags), it is
nudged both ways. A difference counts only if it survives every nudge and exceeds the tolerance.
"""

from collections.abc import Callable, Collection

import numpy as np

from verify.check.questions import Question, SameLane
from verify.ir.types import BF16, F16, F32, F64, FloatType
from verify.terms.kernels import Column, decode, encode
from verify.terms.numpy_backend import Columns, evaluate
from verify.terms.term import Term

TOLERANCE = {BF16: 2.0**-4, F16: 2.0**-7, F32: 2.0**-14, F64: 2.0**-20}
"""Both relative and absolute."""

_NUDGES = 8


def _nudge(rough: Collection[Term], pattern: int) -> Callable[[Term, Column], Column]:
    def adjust(term: Term, bits: Column) -> Column:
        if term not in rough or term.op[0] != "f" or term.op in ("feq", "flt", "fsame", "fto"):
            return bits
        type: FloatType = term.params[term.op == "fconvert"]
        upwards = (hash((term.key, pattern // 2)) >> 8 ^ pattern) & 1
        return encode(decode(bits, type) * (1 + (upwards - 0.5) * TOLERANCE[type]), type)

    return adjust


def beyond_rounding(
    failure: Term, question: Question, inputs: Columns, rough: Collection[Term]
) -> Column:
    """The rows on which `failure` holds however the `rough` terms are rounded."""
    lane = question if isinstance(question, SameLane) and question.format else None
    roots = [failure, *((lane.source.bits, lane.target.bits, lane.target.poison) if lane else ())]
    runs = [evaluate(roots, inputs, _nudge(rough, pattern)) for pattern in range(_NUDGES)]
    columns = np.array([evaluate(roots, inputs), *runs]).swapaxes(0, 1)
    stable: Column = columns[0].all(axis=0)
    if not (lane and lane.format):
        return stable
    with np.errstate(all="ignore"):
        source, target = decode(columns[1], lane.format), decode(columns[2], lane.format)
        apart = _below(source, target, lane.format) | _below(target, source, lane.format)
    nan_differs = (np.isnan(source) != np.isnan(target)).all(axis=0)
    return stable & (apart | nan_differs | columns[3].all(axis=0))


def _below(low: Column, high: Column, type: FloatType) -> Column:
    """An infinity beside a huge number may be an overflow on the way, so it is no evidence."""
    top, bottom = low.max(axis=0), high.min(axis=0)
    smaller = np.minimum(np.abs(top), np.abs(bottom))
    huge = smaller > 2.0 ** (2 ** (type.width - type.fraction - 3))
    overflow = huge & (np.isinf(top) != np.isinf(bottom)) & (np.sign(top) == np.sign(bottom))
    margin = TOLERANCE[type] * (1 + np.where(np.isinf(smaller), 0, smaller))
    return (bottom - top > margin) & ~overflow
