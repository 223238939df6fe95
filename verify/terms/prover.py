"""Finding an input on which a condition holds, or showing that there is none."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field

from verify.terms import solvers
from verify.terms.numpy_backend import Assignment, Columns, evaluate, row_of
from verify.terms.samples import every_input, sample
from verify.terms.smtlib import Query, to_query
from verify.terms.term import FALSE, Term, is_inexact, substitute, variable, variables, walk

_MAX_ENUMERATED_BITS = 17
_MAX_ENUMERATED_CELLS = 2**24
_FIRST_SHARE = 0.7  # Of the time left, for a solver that has another one after it.
_CACHE_BYTES = 32 << 20


class OutOfTime(Exception):
    """No solver answered."""


class _Answers:
    """Recent answers by query text. An "unknown" holds only for the time that it was given."""

    def __init__(self) -> None:
        self._answers: OrderedDict[tuple[str, str], tuple[solvers.Answer, float]] = OrderedDict()
        self._size = 0

    def ask(self, name: str, query: Query, seconds: float) -> solvers.Answer:
        key = name, query.text
        answer, allowed = self._answers.get(key, ("unknown", 0.0))
        if answer == "unknown" and seconds > 1.5 * allowed:
            answer = solvers.solver(name).ask(query, seconds)
            self._size += 0 if key in self._answers else len(query.text)
            self._answers[key] = answer, seconds
            while self._size > _CACHE_BYTES:
                self._size -= len(self._answers.popitem(last=False)[0][1])
        return answer


_ANSWERS = _Answers()


@dataclass
class Prover:
    """Answers questions until `seconds` have passed. No `names` means every installed solver."""

    seconds: float
    names: tuple[str, ...] = ()
    started: float = field(default_factory=time.monotonic)

    @property
    def time_left(self) -> float:
        return self.seconds - (time.monotonic() - self.started)

    def find(self, condition: Term) -> Assignment | None:
        """Try samples, then solve."""
        terms = walk([condition])
        inputs = sample([term for term in terms if term.op == "var"], len(terms))
        found = _first(condition, inputs)
        return self.solve(condition) if found is None else found

    def solve(self, condition: Term) -> Assignment | None:
        """Raises `OutOfTime`. Where a function is unknown to solvers, a model may not replay."""
        if condition.value is not None:
            return None if condition is FALSE else {}
        terms = walk([condition])
        inputs = [term for term in terms if term.op == "var"]
        bits = sum(term.width for term in inputs)
        few = bits <= _MAX_ENUMERATED_BITS and len(terms) << bits <= _MAX_ENUMERATED_CELLS
        if few and not any(map(is_inexact, terms)):
            return _first(condition, every_input(inputs))
        query = to_query(condition)
        names = self.names or solvers.installed()
        for name in names:
            seconds = max(self.time_left, 0) * (1 if name == names[-1] else _FIRST_SHARE)
            answer = _ANSWERS.ask(name, query, seconds)
            if isinstance(answer, list):
                return dict(zip(query.variables, answer, strict=True))
            if answer == "unsat":
                return None
        raise OutOfTime


def never_for_small_integers(condition: Term, bits: int) -> bool:
    """Whether enumeration shows that no integer inputs of `bits` signed bits satisfy it."""
    inputs = variables(condition)
    if any(term.params[1] for term in inputs) or all(term.width <= bits for term in inputs):
        return False
    small = {t: variable(t.params[0], min(bits, t.width)).sext(t.width) for t in inputs}
    try:
        return Prover(0).solve(substitute(condition, small)) is None
    except OutOfTime:
        return False


def _first(condition: Term, inputs: Columns) -> Assignment | None:
    [holds] = evaluate([condition], inputs)
    return row_of(inputs, int(holds.argmax())) if holds.any() else None
