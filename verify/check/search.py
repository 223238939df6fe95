"""Searching for an input that answers a question with "wrong": samples first, then a solver."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from verify.check.questions import Question, SameLane
from verify.check.tolerance import beyond_rounding
from verify.terms.kernels import Column, column
from verify.terms.numpy_backend import Assignment, Columns, as_columns, evaluate, row_of
from verify.terms.prover import OutOfTime, Prover, never_for_small_integers
from verify.terms.samples import edge_values, sample
from verify.terms.term import (
    FALSE,
    Term,
    all_of,
    any_of,
    const,
    is_inexact,
    substitute,
    variables,
    walk,
)

_MAX_ENUMERATED_BITS = 4
_MAX_ROUNDS = 6
_MAX_SIMPLIFIED = 48

Choice = Mapping[Term, Term]


@dataclass(frozen=True)
class Counterexample:
    """`inputs` includes the choices of both sides."""

    question: Question
    inputs: Assignment


@dataclass(frozen=True)
class NoProof:
    reason: str


@dataclass(eq=False)
class _Claim:
    """Questions that share choices of the source, and so must be answered by the same ones."""

    questions: list[Question]
    given: list[Term]
    choices: list[Term] = field(default_factory=list)
    tried: list[Choice] = field(default_factory=lambda: [{}])
    exhaustive: bool = True

    @cached_property
    def wrong(self) -> Term:
        return any_of(question.wrong for question in self.questions)

    def failure(self, given: Sequence[Term]) -> Term:
        """Wrong, whichever of the tried choices the source makes."""
        failure = all_of(given) & self.wrong
        return all_of(substitute(failure, choice) if choice else failure for choice in self.tried)


@dataclass(eq=False)
class Search:
    """`given` holds wherever the source is defined. `choices` maps its open choices to guesses.

    With `any_difference`, a difference is returned as it is found, unexamined.
    """

    given: Sequence[Term]
    choices: Choice
    rival_choices: Sequence[Term]
    licensed: set[Term]
    doubt: Term
    prover: Prover
    any_difference: bool = False
    _unproved: str = ""

    def run(self, questions: Sequence[Question]) -> Counterexample | NoProof | None:
        """None is a proof."""
        excluded = {~condition for condition in self.given}
        claims = self._claims([q for q in questions if q.wrong not in excluded])
        failures = [claim.failure(claim.given) for claim in claims]
        terms = walk(failures)
        inputs = sample([term for term in terms if term.op == "var"], len(terms))
        columns = evaluate(failures, inputs)
        for claim, failing in zip(claims, columns, strict=True):
            if failing.any() and (found := self._examine(claim, _rows(inputs, failing))):
                return found
        for claim, failure in zip(claims, failures, strict=True):
            if failure is not FALSE and (found := self._solve(claim)):
                return found
        return NoProof(self._unproved) if self._unproved else None

    def _solve(self, claim: _Claim) -> Counterexample | None:
        # Leaving out what is given about other lanes makes each lane the same query.
        near = set(variables(claim.wrong))
        given = [c for c in claim.given if claim.choices or not near.isdisjoint(variables(c))]
        doubted = False
        for _ in range(_MAX_ROUNDS):
            failure, tried = claim.failure(given), len(claim.tried)
            try:
                model = self.prover.solve(failure & ~self.doubt if doubted else failure)
            except OutOfTime:
                self._give_up(self._ran_out(failure))
                return None
            if model is None:
                return None
            if found := self._examine(claim, as_columns(model)):
                return found
            if len(given) < len(claim.given):
                given = claim.given
            elif len(claim.tried) == tried:
                if self._rough(failure):
                    self._give_up("it agrees within tolerance, but rounding may differ")
                else:
                    self._give_up("only an order of operations or an unknown function differs")
                if doubted or self.doubt is FALSE or self._rough(failure):
                    return None
                doubted = True
        self._give_up("the source has too many choices to show that one always matches")
        return None

    def _ran_out(self, failure: Term) -> str:
        partly = "; proved for inputs of 8 bits" if never_for_small_integers(failure, 8) else ""
        return f"no solver answered within {self.prover.seconds:g} s{partly}"

    def _give_up(self, reason: str) -> None:
        self._unproved = self._unproved or reason

    def _rough(self, failure: Term) -> set[Term]:
        return {term for term in walk([failure]) if is_inexact(term) or term in self.licensed}

    def _convincing(self, claim: _Claim, inputs: Columns) -> Column:
        """The rows that fail under every tried choice, and that no licence explains."""
        failure = claim.failure(claim.given)
        if self.any_difference:
            return evaluate([failure], inputs)[0] != 0
        rough = self._rough(failure)
        failure &= ~substitute(self.doubt, self.choices)
        if not rough:
            return evaluate([failure], inputs)[0] != 0
        verdicts = (beyond_rounding(failure & q.wrong, q, inputs, rough) for q in claim.questions)
        return np.logical_or.reduce(list(verdicts))

    def _examine(self, claim: _Claim, inputs: Columns) -> Counterexample | None:
        """Replay inputs that seem to fail. One that a choice matches adds that choice to try."""
        convincing = self._convincing(claim, inputs)
        if not convincing.any():
            return None
        first = row_of(inputs, int(convincing.argmax()))
        if self.any_difference:
            return Counterexample(claim.questions[0], first)
        for assignment in (self._simplified(claim, first), first):
            if claim.exhaustive or self._no_choice_matches(claim, assignment):
                return self._counterexample(claim, assignment)
        return None

    def _no_choice_matches(self, claim: _Claim, assignment: Assignment) -> bool:
        failure = all_of(claim.given) & claim.wrong
        others = set(variables(failure)) - set(claim.choices)
        fixed = {term: const(assignment.get(term, 0), term.width) for term in others}
        try:
            match = self.prover.find(~substitute(failure, fixed))
        except OutOfTime:
            return False
        if match is not None:
            claim.tried.append({c: const(match.get(c, 0), c.width) for c in claim.choices})
        return match is None

    def _counterexample(self, claim: _Claim, assignment: Assignment) -> Counterexample:
        guesses = evaluate(list(self.choices.values()), as_columns(assignment))
        assignment |= {c: int(bits[0]) for c, bits in zip(self.choices, guesses, strict=True)}
        wrong = evaluate([q.wrong for q in claim.questions], as_columns(assignment))
        return Counterexample(claim.questions[int(np.argmax(wrong))], assignment)

    def _simplified(self, claim: _Claim, assignment: Assignment) -> Assignment:
        """Give each variable the easiest value with which the failure stays."""
        needed = variables(claim.failure(claim.given), self.doubt)
        assignment = {term: assignment.get(term, 0) for term in needed}
        for term in [term for term, bits in assignment.items() if bits][:_MAX_SIMPLIFIED]:
            options = [*edge_values(term.width, term.params[1]), assignment[term]]
            inputs = {**as_columns(assignment), term: column(options, term.width)}
            assignment[term] = options[int(self._convincing(claim, inputs).argmax())]
        return assignment

    def _claims(self, questions: Sequence[Question]) -> list[_Claim]:
        given = list(self.given)
        if not self.choices:
            return [_Claim([question], given) for question in questions]
        shared = {term for term in variables(*given) if term in self.choices}
        groups: list[tuple[set[Term], list[Question]]] = []
        for question in questions:
            choices = shared | {term for term in variables(question.wrong) if term in self.choices}
            members = [question]
            for group in [group for group in groups if not choices.isdisjoint(group[0])]:
                groups.remove(group)
                choices, members = choices | group[0], group[1] + members
            groups.append((choices, members))
        claims = []
        for choices, members in groups:
            ordered = [choice for choice in self.choices if choice in choices]
            exhaustive = sum(choice.width for choice in ordered) <= _MAX_ENUMERATED_BITS
            tried = _every_choice(ordered) if exhaustive else self._likely(ordered, members)
            claims.append(_Claim(members, given, ordered, list(tried), exhaustive))
        return claims

    def _likely(self, choices: list[Term], questions: list[Question]) -> Iterator[Choice]:
        guess = {choice: self.choices[choice] for choice in choices}
        yield guess
        yield {choice: choice.like(0) for choice in choices}
        yield {choice: choice.like(-1) for choice in choices}
        # An undefined lane, or a NaN's bits, can be whatever the target has there.
        lanes = [question for question in questions if isinstance(question, SameLane)]
        yield guess | {
            choice: lane.target.bits
            for lane in lanes
            for choice in variables(lane.source.bits)
            if choice in guess and choice.width == lane.target.bits.width
        }
        for theirs in self.rival_choices[:8]:
            yield guess | {choice: theirs for choice in choices if choice.width == theirs.width}


def _every_choice(choices: list[Term]) -> Iterator[Choice]:
    for values in product(*(range(1 << choice.width) for choice in choices)):
        yield {choice: choice.like(value) for choice, value in zip(choices, values, strict=True)}


def _rows(inputs: Columns, chosen: Column) -> Columns:
    return {term: values[chosen != 0] for term, values in inputs.items()}
