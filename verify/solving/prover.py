"""Finding an input on which a condition holds, or showing that there is none."""

import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import field
from math import inf

from verify.records import dataclass
from verify.solving import solvers
from verify.solving.abstraction import abstractions
from verify.solving.integers import inputs_of, is_index_arithmetic, to_integer_query
from verify.solving.smtlib import Query, to_query
from verify.solving.solvers import Answer, CannotStart, Died
from verify.terms.numpy_backend import Assignment, Columns, evaluate, row_of, values_at
from verify.terms.samples import around, every_input, sample
from verify.terms.term import FALSE, Term, is_inexact, substitute, variable, variables, walk

_MAX_ENUMERATED_BITS = 17
_MAX_ENUMERATED_CELLS = 2**24
_FEW_CELLS = 2**18  # Enumerating these is quicker than asking a solver.
_QUESTION_SHARE = 0.75  # Of the time left, so that one hard question does not starve the rest.
_MERGE_SHARE = 0.4
_ABSTRACT_SHARE = 0.7
_BRIEF_SHARE = 0.04  # For circuits, before integers are tried.
_INTEGER_SHARE = 0.4
_FIRST_SHARE = 0.8  # For a solver that has another one after it.
_SECONDS_FOR_TWO_SOLVERS = 3.0  # In less, z3 seldom answers what bitwuzla could not.
_LEAST_SECONDS = 0.005
_MOST_SECONDS = 1e6  # The solvers count milliseconds in 32 bits.
_MAX_ANSWERS = 30_000


class OutOfTime(Exception):
    """No solver answered. `Prover.excuse` says whether the time ran out, or they died."""


class _Answers:
    """Recent answers by query. An "unknown" holds only for the time that it was given."""

    def __init__(self) -> None:
        self._answers: OrderedDict[bytes, tuple[Answer, float]] = OrderedDict()

    def get(self, key: bytes, seconds: float) -> Answer | None:
        if key not in self._answers:
            return None
        self._answers.move_to_end(key)
        answer, allowed = self._answers[key]
        return None if answer == "unknown" and seconds > 1.5 * allowed else answer

    def put(self, key: bytes, answer: Answer, seconds: float) -> None:
        self._answers[key] = answer, seconds
        if len(self._answers) > _MAX_ANSWERS:
            self._answers.popitem(last=False)


_ANSWERS = _Answers()
_Method = Callable[[Term], Assignment | None]


@dataclass
class Prover:
    """Answers questions until `seconds` have passed. No `names` means every installed solver."""

    seconds: float
    names: tuple[str, ...] = ()
    started: float = field(default_factory=time.monotonic)
    deaths: list[tuple[str, Died]] = field(default_factory=list)
    timed_out: bool = False

    def __post_init__(self) -> None:
        self.seconds = min(self.seconds, _MOST_SECONDS)

    @property
    def time_left(self) -> float:
        return self.seconds - (time.monotonic() - self.started)

    @property
    def excuse(self) -> str:
        """Why a question got no answer."""
        causes = [
            f"the solver {name} {'could not start' if isinstance(how, CannotStart) else 'died'}"
            f" ({how})"
            for name, how in dict(self.deaths).items()
        ]
        if self.timed_out or not causes:
            causes.append(
                f"no {'other ' if causes else ''}solver answered within {self.seconds:g} s"
            )
        return ", and ".join(causes)

    def find(self, condition: Term) -> Assignment | None:
        """Try samples, then solve."""
        terms = walk([condition])
        inputs = sample([term for term in terms if term.op == "var"], len(terms))
        found = _first(condition, inputs)
        return self.solve(condition) if found is None else found

    def solve(self, condition: Term) -> Assignment | None:
        """Raises `OutOfTime`. Where a function is unknown to solvers, a model may not replay."""
        return self._remembered(condition, self._by_any_means, _QUESTION_SHARE)

    def _remembered(self, condition: Term, method: _Method, share: float) -> Assignment | None:
        if condition.value is not None:
            return None if condition is FALSE else {}
        if _enumeration_cost(condition) <= _FEW_CELLS:
            return _enumerate(condition)
        from hashlib import sha256  # Late, as it loads OpenSSL.

        query, seconds = to_query(condition), share * max(self.time_left, 0)
        key = sha256(" ".join((method.__name__, *self.names, query.text)).encode()).digest()
        answer = _ANSWERS.get(key, seconds)
        if answer is None:
            kept, answer = self.time_left - seconds, "unknown"
            self.seconds -= kept
            try:
                found = method(condition)
                answer = "unsat" if found is None else [found.get(v, 0) for v in query.variables]
            except OutOfTime:
                pass
            finally:
                self.seconds += kept
            if answer != "unknown" or not self.deaths:
                _ANSWERS.put(key, answer, seconds)
        return _assignment(query, answer)

    def _by_any_means(self, condition: Term) -> Assignment | None:
        from verify.solving.merging import merged  # Late, for a quick start.

        if self.time_left > _LEAST_SECONDS and any(map(self._starts, self._solvers)):
            condition = merged(condition, self._never, _MERGE_SHARE * self.time_left)
        return self._remembered(condition, self._by_solvers, 1)

    def _never(self, condition: Term) -> bool:
        try:
            return self._remembered(condition, self._by_lemmas, _ABSTRACT_SHARE) is None
        except OutOfTime:
            return False

    def _by_lemmas(self, condition: Term) -> Assignment | None:
        """For proofs only: a model may not be one of the condition."""
        return self._ask(self._solvers[0], next(abstractions(condition), condition), 1)

    def _by_solvers(self, condition: Term) -> Assignment | None:
        first, *others = self._solvers
        weakened = abstractions(condition)
        while self.time_left > _LEAST_SECONDS and (weaker := next(weakened, None)) is not None:
            with suppress(OutOfTime):
                found = self._ask(first, weaker, _ABSTRACT_SHARE)
                if found is None:
                    return None
                # Its model shows where to look, even if the hidden operations cannot give it.
                if (found := _first(condition, around(found, variables(condition)))) is not None:
                    return found
        if _enumeration_cost(condition) <= _MAX_ENUMERATED_CELLS:
            return _enumerate(condition)
        if "z3" in self._solvers and is_index_arithmetic(condition):
            with suppress(OutOfTime):
                return self._ask(first, condition, _BRIEF_SHARE)
            with suppress(OutOfTime):
                model = self._ask("z3", condition, _INTEGER_SHARE, to_integer_query)
                if model is None:
                    return None
                if values_at([condition], inputs := inputs_of(model)) == [1]:
                    return inputs
        patient = others and self.time_left > _SECONDS_FOR_TWO_SOLVERS
        for name in self._solvers:  # With time left, the one before used its share, or broke.
            with suppress(OutOfTime):
                return self._ask(name, condition, _FIRST_SHARE if patient and name == first else 1)
        raise OutOfTime

    @property
    def _solvers(self) -> tuple[str, ...]:
        """Those that can start come first."""
        broken = {name for name, how in self.deaths if isinstance(how, CannotStart)}
        return tuple(sorted(self.names or solvers.installed(), key=broken.__contains__))

    def _starts(self, name: str) -> bool:
        if any(name == other and isinstance(how, CannotStart) for other, how in self.deaths):
            return False
        try:
            self.started += solvers.solver(name).start()
        except CannotStart as death:
            self.deaths.append((name, death))
            return False
        return True

    def _ask(
        self, name: str, condition: Term, share: float, write: Callable[[Term], Query] = to_query
    ) -> Assignment | None:
        if self.time_left < _LEAST_SECONDS or not self._starts(name):
            raise OutOfTime
        query = write(condition)
        try:
            answer = solvers.solver(name).ask(query, share * max(self.time_left, 0))
        except Died as death:
            self.deaths.append((name, death.with_traceback(None)))
            raise OutOfTime from None
        self.timed_out |= answer == "unknown"
        return _assignment(query, answer)


def _assignment(query: Query, answer: Answer) -> Assignment | None:
    if isinstance(answer, list):
        return dict(zip(query.variables, answer, strict=True))
    if answer == "unsat":
        return None
    raise OutOfTime


def _enumeration_cost(condition: Term) -> float:
    terms = walk([condition])
    bits = sum(term.width for term in terms if term.op == "var")
    possible = bits <= _MAX_ENUMERATED_BITS and not any(map(is_inexact, terms))
    return len(terms) << bits if possible else inf


def _enumerate(condition: Term) -> Assignment | None:
    return _first(condition, every_input(variables(condition)))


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
