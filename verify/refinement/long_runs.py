"""Inputs on which loops make many trips, but not too many to follow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from verify.ir.attributes import float_bits
from verify.ir.program import Operation
from verify.ir.types import I1
from verify.refinement.runs import Runs
from verify.semantics.exact import Exact
from verify.terms.kernels import Column, column
from verify.terms.numpy_backend import Assignment, Columns, evaluate, row_of
from verify.terms.samples import ROWS, sample
from verify.terms.term import Term, all_of, any_of, variables

_STEPS = (2, 3, 4, 8, 16, 32, 64, 256)  # That a loop is likely to have.
_MAX_LONG_INPUTS = 4


def long_samples(runs: Runs, failure: Term, known: Assignment, trips: int = 0) -> Columns:
    """The variables that steer loops aim at each count up to `trips`, or else stay as `known`."""
    followed = [run.machine.record.followed for run in (runs.source, runs.target)]
    steering = set(variables(*followed))
    samples = dict(sample(variables(failure, *followed, *runs.given), 0))
    draw = np.random.default_rng(0)
    counts = np.arange(ROWS) % (trips + 1)
    aimed = np.arange(ROWS) % 8 < 4  # The data of half of the rows is small too, as sizes must be.
    for x, usual in samples.items():
        if x in known and not trips:
            samples[x] = column([known[x]] * ROWS, x.width)
        elif x in steering:
            samples[x] = _aimed(x, counts, known.get(x, 1), draw)
        elif x.params[1] is None:
            near = _aimed(x, counts if trips else counts + ROWS, known.get(x, 1), draw)
            samples[x] = np.where(aimed, near, draw.permutation(usual))
    return samples


def _aimed(x: Term, counts: Column, known: int, draw: np.random.Generator) -> Column:
    """What a lower bound, an upper bound, a step or a size would be for each count."""
    steps = draw.choice(_STEPS, len(counts))
    options = [counts, counts * 0 + 1, counts * steps, counts * 0, steps, -counts]
    picks = draw.choice(len(options) + 1, len(counts), p=[0.3, 0.2, 0.15, 0.2, 0.03, 0.02, 0.1])
    picks[: len(counts) // 8] %= 2  # A loop that a zero ends needs none in any trip.
    values = _bits(x, np.choose(picks % len(options), options).tolist())
    return np.where(picks == len(options), column(known, x.width), values)


def _bits(x: Term, numbers: Sequence[int]) -> Column:
    if format := x.params[1]:
        bits = {number: float_bits(number, format) for number in set(numbers)}
        return column([bits[number] for number in numbers], x.width)
    return column([number % (1 << x.width) for number in numbers], x.width)


def constant_count(runs: Runs, most: int) -> int:
    """The trips after which a constant counter meets a constant that it is compared with.

    It is the largest such guess up to `most`, or 0. A loop with an early exit may well end there.
    """
    gaps: dict[Operation, dict[int, int]] = {}
    for step in (*runs.source.steps, *runs.target.steps):
        if step.trips and [value.type for value in step.op.results] == [I1]:
            bits = [x[0].bits for x in step.operands if type(x) is tuple and len(x) == 1]
            if len(bits) == 2 and bits[0].width == bits[1].width:
                gap = Exact.of(bits[0] - bits[1])
                if not gap.parts:
                    gaps.setdefault(step.op, {})[step.trips[-1]] = gap.constant
    closing = (x for x in gaps.values() if 1 in x and 2 in x and x[1] != x[2])
    counts = (x[1] // (x[1] - x[2]) + 3 for x in closing)
    return max((count for count in counts if count <= most), default=0)


def long_inputs(runs: Runs, trips: int) -> Iterator[Assignment]:
    """For each loop of the source, an input that takes it past the bound, and few others."""
    cut_off: dict[Operation, list[Term]] = {}
    for event in runs.source.machine.record.cut_off:
        cut_off.setdefault(event.op, []).append(event.condition)
    loops = [any_of(conditions) for conditions in cut_off.values()][:_MAX_LONG_INPUTS]
    steering, seen = variables(*loops), []
    others = [x for x in variables(runs.sink) if x not in steering]
    for loop in loops:
        for step in (1, 8, 64):
            rows = _rows(steering, others, trips * step)
            wanted, *long = evaluate([all_of([runs.sink, loop]), *loops], rows)
            if wanted.any():
                busy = np.where(wanted, np.sum(long, axis=0), len(loops) + 1)
                best = row_of(rows, int(busy.argmin()))
                if (pinned := {x: best[x] for x in steering}) not in seen:
                    seen.append(pinned)
                    yield pinned
                break


def _rows(steering: Sequence[Term], others: Sequence[Term], large: int) -> Columns:
    """The first rows have the most variables at 2, so that short loops do run."""
    draw = np.random.default_rng(0)
    rows = {}
    for x in (*steering, *others):
        # A narrow bound stays clear of an overflow: first as an unsigned one, then as a signed one.
        unsigned, signed = (min(large, (3 << x.width) // n) for n in (4, 8))
        numbers = draw.choice([2, 1, unsigned, signed, 0], ROWS)
        numbers[: ROWS // 4] = draw.choice([2, signed], ROWS // 4)
        numbers[: ROWS // 8] = np.where(numbers[: ROWS // 8] == signed, unsigned, 2)
        rows[x] = _bits(x, numbers.tolist())
    return rows
