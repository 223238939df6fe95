"""Inputs to try: edge values first, then small and random ones. Always the same ones."""

import random
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import inf, nan

import numpy as np

from verify.ir.attributes import float_bits
from verify.ir.types import FloatType
from verify.terms.kernels import Column, column, infinity_bits
from verify.terms.numpy_backend import Columns
from verify.terms.term import Term

ROWS = 1024
_PAIR_ROWS = 448  # The first rows, which hold pairs of edge values.
_SPECIAL_ROWS = 352  # The next, which hold small values, zeros and edge values.
_SLOTS = 251  # Variables beyond these share a column, rotated.
_MAX_CELLS = 2**23


@lru_cache(maxsize=256)
def small_values(width: int, format: FloatType | None) -> tuple[int, ...]:
    """The values that a reader finds easiest, easiest first."""
    if format:
        return tuple(float_bits(value, format) for value in (0.0, 1.0, 2.0, -1.0, 3.0, -2.0, 4.0))
    return tuple(dict.fromkeys(value % (1 << width) for value in (0, 1, 2, 3, -1, -2, 4, -3)))


@lru_cache(maxsize=256)
def edge_values(width: int, format: FloatType | None) -> tuple[int, ...]:
    """Small values, then those where operations change their behaviour."""
    sign = 1 << width - 1
    if format:
        values = (-0.0, 0.5, -0.5, 1.5, 2.5, inf, -inf, nan, 0.1, 2.0**31, -(2.0**31))
        largest = infinity_bits(format) - 1
        edges = [*(float_bits(value, format) for value in values), 1, largest, sign | largest]
    else:
        edges = [sign, sign - 1, sign + 1, width, width - 1, 7, 127, 128, 255, 256, 1 << width // 2]
    return tuple(dict.fromkeys((*small_values(width, format), *(n % (2 * sign) for n in edges))))


@lru_cache(maxsize=2048)
def _samples(width: int, format: FloatType | None, slot: int) -> Column:
    small, edges = small_values(width, format), edge_values(width, format)
    draw = random.Random(slot * 1009 + width)
    count = len(edges)
    # Any two neighbours meet on every pair of edge values.
    values = [edges[row // count if slot % 2 else row % count] for row in range(count**2)]
    # The blocks of all variables line up, so that all are small, or all are zeros, at once.
    values = (values + draw.choices(edges, k=_PAIR_ROWS))[:_PAIR_ROWS]
    values += draw.choices(small[1:3], k=32) + draw.choices(small, k=80)
    sign = 1 << width - 1
    zeros = (0, sign) if format else (0, 1, sign, 2 * sign - 1)
    odd = (float_bits(nan, format), *small[1:4:2]) if format else small
    values += draw.choices(zeros, k=48) + draw.choices((*zeros, *zeros, *odd), k=96)
    values += draw.choices(edges, k=96)
    for _ in range(112):
        near = draw.uniform(-8, 8)
        values.append(float_bits(near, format) if format else round(near * 4) % (1 << width))
    values += [draw.getrandbits(width) for _ in range(ROWS - len(values))]
    return column(values[:ROWS], width)


def sample(variables: Sequence[Term], terms: int) -> Columns:
    """Columns for evaluating about `terms` terms: fewer rows when there are very many."""
    step = -(-terms * ROWS // _MAX_CELLS) or 1
    columns = {}
    for slot, variable in enumerate(variables):
        values = _samples(variable.width, variable.params[1], slot % _SLOTS)
        if slot >= _SLOTS:
            values = np.roll(values, slot // _SLOTS)
        columns[variable] = values if step == 1 else values[:: -min(step, ROWS // 8)].copy()
    return columns


def around(centre: Mapping[Term, int], variables: Sequence[Term]) -> Columns:
    """An input, then inputs in which more and more of its variables take small or edge values."""
    draw = np.random.default_rng(0)
    columns = {}
    for variable in variables:
        special = _samples(variable.width, variable.params[1], 0)[_PAIR_ROWS:]
        kept = draw.random(2 * ROWS) >= np.linspace(0, 1, 2 * ROWS)
        own = column(centre.get(variable, 0), variable.width)
        columns[variable] = np.where(kept, own, draw.choice(special[:_SPECIAL_ROWS], 2 * ROWS))
    return columns


def completed(columns: Columns, variables: Sequence[Term]) -> Columns:
    """With zeros for the variables that have no column."""
    rows = max(map(len, columns.values()))
    return {x: columns[x] if x in columns else column([0] * rows, x.width) for x in variables}


def every_input(variables: Sequence[Term]) -> Columns:
    rows: Column = np.arange(1 << sum(variable.width for variable in variables), dtype=np.uint64)
    columns = {}
    for variable in variables:
        columns[variable] = rows & (1 << variable.width) - 1
        rows = rows >> variable.width
    return columns
