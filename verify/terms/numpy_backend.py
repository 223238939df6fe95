"""Evaluating terms on many inputs at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from verify.terms.kernels import Column, column, compute
from verify.terms.term import Term, walk

Assignment = dict[Term, int]
"""Bits for variables. A variable that is left out is zero."""

Columns = Mapping[Term, Column]


@lru_cache(maxsize=4096)
def _constant(bits: int, width: int) -> Column:
    shared = column(bits, width)
    shared.flags.writeable = False
    return shared


def evaluate(
    roots: Sequence[Term], inputs: Columns, adjust: Callable[[Term, Column], Column] | None = None
) -> list[Column]:
    """One column for each root. `adjust` may replace the value of any term on the way."""
    values: dict[Term, Column] = {}
    with np.errstate(all="ignore"):
        for term in walk(roots):
            if term.args:
                args = [values[arg] for arg in term.args]
                value = compute(term.op, term.width, term.params, term.args[0].width, args)
            else:
                value = inputs[term] if term in inputs else _constant(term.value or 0, term.width)
            values[term] = adjust(term, value) if adjust else value
    rows = max(map(len, inputs.values()), default=1)
    columns = (values[root] for root in roots)
    return [value if len(value) == rows else value.repeat(rows) for value in columns]


def as_columns(assignment: Assignment) -> Columns:
    return {variable: column(bits, variable.width) for variable, bits in assignment.items()}


def row_of(inputs: Columns, row: int) -> Assignment:
    return {variable: int(values[row % len(values)]) for variable, values in inputs.items()}


def values_at(roots: Sequence[Term], assignment: Assignment) -> list[int]:
    return [int(value[0]) for value in evaluate(roots, as_columns(assignment))]
