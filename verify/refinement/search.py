"""Searching for an input that answers a question with "wrong": samples first, then a solver."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from verify.ir.types import FloatType
from verify.records import dataclass
from verify.refinement.claims import Choice, Claim, distinct_claims
from verify.refinement.elements import chooses_where_it_reads, may_share_a_choice
from verify.refinement.questions import Question, questions
from verify.refinement.replay import convincing_rows, simplified
from verify.refinement.runs import Runs
from verify.solving.prover import OutOfTime, Prover, never_for_small_integers
from verify.terms.kernels import Column, column
from verify.terms.numpy_backend import Assignment, Columns, as_columns, evaluate, row_of, values_at
from verify.terms.samples import completed, sample, small_values
from verify.terms.term import FALSE, Term, all_of, const, is_inexact, substitute, variables, walk

_MAX_ROUNDS = 12  # Of finding an input that fails, and then a choice that matches it.
_MAX_REVERTED = 64  # Choices that are put back to their guess.
_SECONDS_FOR_A_PARTIAL_PROOF = 0.2  # It takes up to that long itself.


class Counterexample(NamedTuple):
    """`inputs` includes the choices of both sides."""

    question: Question
    inputs: Assignment


class Refutation(NamedTuple):
    claim: Claim
    inputs: Assignment


class NoProof(NamedTuple):
    reason: str


class _TooLittleGiven(Exception):
    """A claim fails only where the source is undefined for a reason that is not near it."""


@dataclass(eq=False)
class Search:
    runs: Runs
    prover: Prover
    _any_difference: bool = False
    _unproved: str = ""

    def run(self, *, any_difference: bool = False) -> Refutation | NoProof | None:
        """None is a proof. `any_difference` returns a difference as it is found, unexamined."""
        self._any_difference = any_difference
        asked = open_questions(self.runs)
        claims = distinct_claims(self.runs, asked) if asked else []
        while claims:
            unsettled: dict[Claim, None] = {}
            for claim, failing in self._trials(claims):
                if unsettled and failing is None and self.runs.hints:
                    # A hint fails. Trying it with all that is given is quicker than a solver.
                    self._give_up("only the hints were tried")
                    break
                try:
                    if claim not in unsettled and (found := self._settle(claim, failing)):
                        return found
                except _TooLittleGiven:
                    unsettled[claim] = None
            claims = [
                Claim(self.runs, each, self.runs.given)
                for claim in unsettled
                for each in (claim.questions, *claim.twins)
            ]
        if not self._unproved and may_share_a_choice(self.runs):
            self._give_up("one choice of the source may have to serve many elements of a tensor")
        if not self._unproved and chooses_where_it_reads(self.runs):
            self._give_up("the source has a choice of which element it reads")
        return NoProof(self._unproved) if self._unproved else None

    def _trials(self, claims: list[Claim]) -> Iterator[tuple[Claim, Columns | None]]:
        """Each claim with the samples on which it fails, and then each with none, for a solver."""
        budget = self.runs.source.machine.budget
        failures = []
        for claim in claims:
            failures.append(claim.failure)
            budget.spend(len(claim.tried) * (len(claim.questions) + len(claim.given)))
        terms = walk(failures)
        unknowns = [term for term in terms if term.op == "var"]
        hints = self.runs.hints
        inputs = completed(hints, unknowns) if hints else sample(unknowns, len(terms))
        for claim, failing in zip(claims, evaluate(failures, inputs), strict=True):
            if failing.any() and not budget.is_spent:
                yield claim, {x: inputs[x][failing != 0] for x in variables(claim.failure)}
        for claim in claims:
            if budget.is_spent or (self._unproved and self.prover.time_left <= 0):
                self._give_up(f"not every lane was decided within {self.prover.seconds:g} s")
                return
            if claim.failure is not FALSE:
                yield claim, None

    def _settle(self, claim: Claim, failing: Columns | None) -> Refutation | None:
        return self._solve(claim) if failing is None else self._examine(claim, failing)

    def _solve(self, claim: Claim) -> Refutation | None:
        doubted = False
        for _ in range(_MAX_ROUNDS):
            failure, tried = claim.failure, len(claim.tried)
            try:
                model = self.prover.solve(failure & ~claim.doubt if doubted else failure)
            except OutOfTime:
                self._give_up(self._unproved or self._ran_out(failure))
                return None
            if model is None:
                return None
            if found := self._examine(claim, as_columns(model)):
                return found
            if not claim.exhaustive and values_at([claim.failure], model) == [1]:
                self._no_choice_matches(claim, model)  # A near miss may have an exact match too.
            if len(claim.tried) == tried:
                if claim.rough:
                    self._give_up("it agrees within tolerance, but rounding may differ")
                else:
                    self._give_up("only an order of operations or an unknown function differs")
                if doubted or claim.rough or claim.doubt is FALSE:
                    return None
                doubted = True
        self._give_up("the source has too many choices to show that one always matches")
        return None

    def _ran_out(self, failure: Term) -> str:
        is_patient = self.prover.seconds >= _SECONDS_FOR_A_PARTIAL_PROOF
        is_partly_proved = is_patient and never_for_small_integers(failure, 8)
        return self.prover.excuse + "; proved for inputs of 8 bits" * is_partly_proved

    def _give_up(self, reason: str) -> None:
        self._unproved = self._unproved or reason

    def _examine(self, claim: Claim, inputs: Columns) -> Refutation | None:
        """Replay inputs that seem to fail. One that a choice matches adds that choice to try."""
        if self._any_difference:
            return Refutation(claim, {})
        convincing = convincing_rows(claim, inputs, self.runs.source.machine.budget)
        if not convincing.any():
            return None
        found = self._confirmed(claim, row_of(inputs, int(convincing.argmax())))
        return None if found is None else Refutation(claim, found)

    def _confirmed(self, claim: Claim, inputs: Assignment) -> Assignment | None:
        """With values for the other variables on which the source is defined."""
        if not claim.exhaustive and not self._no_choice_matches(claim, inputs):
            return None
        if len(claim.given) == len(self.runs.given):
            return inputs
        inputs = dict.fromkeys(variables(claim.failure, claim.doubt), 0) | inputs
        near = set(claim.given)
        rest = all_of(condition for condition in self.runs.given if condition not in near)
        choices = self.runs.source.machine.choices.guesses
        if choices and any(x in choices and x not in inputs for x in variables(rest)):
            raise _TooLittleGiven
        if (filled := find_trivial(rest, inputs)) is None:
            raise _TooLittleGiven
        return filled

    def _no_choice_matches(self, claim: Claim, inputs: Assignment) -> bool:
        others = (x for x in variables(claim.fails) if x not in claim.choices)
        fails = substitute(claim.fails, {x: const(inputs.get(x, 0), x.width) for x in others})
        # A solver would be free to give `exp(1.0)` any value.
        known = [term for term in walk([fails]) if is_inexact(term) and not variables(term)]
        values = zip(known, values_at(known, {}), strict=True)
        fails = substitute(fails, {x: x.like(bits) for x, bits in values})
        try:
            match = self.prover.find(~fails)
        except OutOfTime:
            if self.prover.deaths:
                self._give_up(self.prover.excuse)
            return False
        if match is not None:
            claim.also_try(_near_the_guess(claim.choices, fails, match, inputs))
        return match is None

    def smallest(self, found: Refutation) -> Counterexample:
        """With the easiest values that still fail, and the source's choices as it guesses them."""
        claim = found.claim
        try:
            inputs = self._confirmed(claim, simplified(claim, found.inputs)) or found.inputs
        except _TooLittleGiven:
            inputs = found.inputs
        choices = self.runs.source.machine.choices.guesses
        inputs = inputs | dict(zip(choices, values_at(list(choices.values()), inputs), strict=True))
        wrong = values_at([question.wrong for question in claim.questions], inputs)
        return Counterexample(claim.questions[wrong.index(1)], inputs)


def open_questions(runs: Runs) -> list[Question]:
    """Those that neither the terms nor what is given answer plainly."""
    asked = list(questions(runs.target.machine, runs.results))
    excluded = {~condition for condition in runs.given} if asked else set()
    return [question for question in asked if question.wrong not in excluded]


def find_trivial(condition: Term, fixed: Assignment) -> Assignment | None:
    """Inputs on which a condition holds, if the others being all 0 or all 1 will do.

    Samples seldom satisfy a condition on each of many lanes, and a solver takes long.
    """
    free = (x for x in variables(condition) if x not in fixed)
    columns = {x: _zero_and_one(x.width, x.params[1]) for x in free}
    [holds] = evaluate([condition], {**as_columns(fixed), **columns})
    return fixed | row_of(columns, int(holds.argmax())) if holds.any() else None


@lru_cache(maxsize=256)
def _zero_and_one(width: int, format: FloatType | None) -> Column:
    return column(small_values(width, format)[:2], width)


def _near_the_guess(guess: Choice, fails: Term, match: Assignment, inputs: Assignment) -> Choice:
    """A matching choice that leaves the guess seldom, so that both sides share most terms."""
    way = {x: x.like(match.get(x, 0)) for x in guess}
    guessed = zip(guess, values_at(list(guess.values()), inputs), strict=True)
    for x, bits in islice(guessed, _MAX_REVERTED):
        if values_at([fails], match | {x: bits}) == [0]:
            match, way[x] = match | {x: bits}, guess[x]
    return way
