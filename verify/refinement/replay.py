"""Replaying inputs that seem to fail a claim, and making them easy to read."""

import numpy as np

from verify.refinement.claims import Claim
from verify.refinement.tolerance import beyond_rounding
from verify.semantics.budget import Budget
from verify.terms.kernels import Column, column
from verify.terms.numpy_backend import Assignment, Columns, as_columns, evaluate, row_of
from verify.terms.samples import edge_values
from verify.terms.term import Term, variables

_MANY_VARIABLES = 16
_SECONDS_TO_SIMPLIFY = 1.0


def convincing_rows(claim: Claim, inputs: Columns, budget: Budget | None = None) -> Column:
    """The rows that fail under every tried choice, and that no licence explains.

    Past the budget, it gives those that it has found.
    """
    failure = claim.failure & ~claim.doubt
    if not claim.rough:
        return evaluate([failure], inputs)[0] != 0
    guesses = evaluate(list(claim.choices.values()), inputs)
    inputs = {**inputs, **dict(zip(claim.choices, guesses, strict=True))}
    verdicts = []
    for question in claim.questions:
        verdicts.append(beyond_rounding(failure & question.wrong, question, inputs, claim.rough))
        if budget and budget.is_spent:
            break
    return np.logical_or.reduce(verdicts)


def simplified(claim: Claim, inputs: Assignment) -> Assignment:
    """Give each variable the easiest value with which the failure stays."""
    budget = Budget.of(_SECONDS_TO_SIMPLIFY)
    inputs = {x: inputs.get(x, 0) for x in variables(claim.failure, claim.doubt)}
    inputs = _thinned(claim, inputs)
    for _ in range(2):  # An easier value for one may allow an easier one for another.
        before = dict(inputs)
        for x, bits in before.items():
            if bits and not budget.is_spent:
                options = [*edge_values(x.width, x.params[1]), *_shortened(x, bits), bits]
                failing = convincing_rows(
                    claim, {**as_columns(inputs), x: column(options, x.width)}
                )
                inputs[x] = options[int(failing.argmax())] if failing.any() else bits
        if inputs == before:
            break
    return inputs


def _thinned(claim: Claim, inputs: Assignment) -> Assignment:
    """Of very many variables, only the first few need not be zero, as a rule."""
    live = [x for x, bits in inputs.items() if bits]
    if len(live) < _MANY_VARIABLES:
        return inputs
    kept = [1 << n for n in range(len(live).bit_length() + 1)]
    columns = {x: column([inputs[x] * (n < k) for k in kept], x.width) for n, x in enumerate(live)}
    failing = convincing_rows(claim, columns)
    return inputs | row_of(columns, int(failing.argmax())) if failing.any() else inputs


def _shortened(variable: Term, bits: int) -> list[int]:
    """A float with fewer digits, or an integer with fewer bits."""
    if format := variable.params[1]:
        return [bits >> dropped << dropped for dropped in range(format.fraction, 0, -1)]
    lengths = range(1, bits.bit_length())
    return sorted({x for n in lengths for x in (1 << n, bits % (1 << n), bits >> n)})
