"""Splitting the inputs within the bound by the trips that they make.

A peeled or unrolled loop makes other trips than its source, and merged over all counts the two
look nothing alike to a solver. For one count they are mostly the same terms.
"""

from collections.abc import Sequence

import numpy as np

from verify.refinement.runs import Runs
from verify.semantics.guides import Guide
from verify.terms.kernels import column
from verify.terms.numpy_backend import Assignment
from verify.terms.term import TRUE, Term, variables

MAX_CASES = 200
_ROWS, _REACH = 512, 70


def steering(runs: Runs) -> list[Term]:
    """The variables that decide how long loops run, if all are arguments or their sizes.

    Any other, such as an element that was read, may stand for something else in another run.
    """
    followed = runs.source.machine.record.followed, runs.target.machine.record.followed
    if followed == (TRUE, TRUE):
        return []
    found = variables(*followed)
    given: list[Term] = []
    for argument in runs.source.function.arguments if found else ():
        value = runs.source.values[argument]
        given += [x.bits for x in value] if type(value) is tuple else getattr(value, "sizes", ())
    return found if set(found) <= set(variables(*given)) else []


def guide_around(inputs: Assignment, steering: Sequence[Term]) -> Guide:
    """Its other rows move some of the variables a little, or all of them alike."""
    draw = np.random.default_rng(0)
    shared = np.resize(np.arange(2 * _REACH) - _REACH, _ROWS)
    rows = {}
    for x in steering:
        moves = np.choose(draw.choice(3, _ROWS), [0, shared, draw.integers(-3, 4, _ROWS)])
        moves[0] = 0
        moved = [(inputs.get(x, 0) + move) % (1 << x.width) for move in moves.tolist()]
        rows[x] = column(moved, x.width)
    return Guide(rows)
