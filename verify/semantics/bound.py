"""How far a run follows loops."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from verify.semantics.lanes import Lane
from verify.terms.kernels import Column, column, compute
from verify.terms.numpy_backend import Assignment
from verify.terms.term import Term, substitute, walk

DEFAULT_TRIPS = 8


@dataclass(eq=False)
class Guide:
    """One input, whose path alone is followed. A variable that it lacks is added, as zero."""

    inputs: Assignment
    _known: dict[Term, Column] = field(default_factory=dict)

    def __post_init__(self) -> None:
        integers = (x for x in self.inputs if not x.params[1])
        self._constants = {x: x.like(self.inputs[x]) for x in integers}

    def pinned(self, lane: Lane) -> Lane:
        """With the input's integers in place of their variables, so that counters are constants."""
        return lane._replace(bits=substitute(lane.bits, self._constants))

    def holds(self, condition: Term) -> bool:
        known = self._known
        with np.errstate(all="ignore"):
            for term in walk([condition], lambda term: () if term in known else term.args):
                if term not in known:
                    known[term] = self._value(term)
        return bool(known[condition][0])

    def _value(self, term: Term) -> Column:
        if term.args:
            args = [self._known[arg] for arg in term.args]
            return compute(term.op, term.width, term.params, term.args[0].width, args)
        bits = self.inputs.setdefault(term, 0) if term.value is None else term.value
        return column(bits, term.width)


class Bound(NamedTuple):
    """At most `trips` in each loop, and `in_all`. Trips that every input makes do not count."""

    trips: int = DEFAULT_TRIPS
    in_all: int = 1000
    guide: Guide | None = None


DEFAULT_BOUND = Bound()
