"""Cutting the questions into small claims, of which many are the same up to renaming."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import field
from itertools import islice, product

from verify.records import cached_property, dataclass
from verify.refinement.questions import Question, SameLane
from verify.refinement.runs import Runs
from verify.terms.term import Term, all_of, any_of, is_inexact, substitute, variables, walk

_MAX_ENUMERATED_BITS = 4
_MAX_BORROWED = 8  # Variables of the target that are tried as the source's choice.
_TERMS_PER_STEP = 4  # Of the budget.

Choice = Mapping[Term, Term]

_INVERSES: dict[str, tuple[Callable[[Term, Term], Term], ...]] = {
    "add": (Term.__sub__, Term.__sub__),
    "sub": (Term.__add__, lambda difference, minuend: minuend - difference),
    "xor": (Term.__xor__, Term.__xor__),
}
"""Each operand, from the result and the other operand."""


@dataclass(eq=False)
class Claim:
    """Questions that share choices of the source, and so must be answered by the same ones.

    `given` is the part of what is given that is near them. What is proved with it is also proved
    for the `twins`.
    """

    runs: Runs
    questions: Sequence[Question]
    given: Sequence[Term]
    twins: list[Sequence[Question]] = field(default_factory=list)

    @cached_property
    def wrong(self) -> Term:
        return any_of(question.wrong for question in self.questions)

    @cached_property
    def fails(self) -> Term:
        """With the source's choices left open."""
        return all_of(self.given) & self.wrong

    @cached_property
    def choices(self) -> Choice:
        """The source's, each with its guess."""
        guesses = self.runs.source.machine.choices.guesses
        return {x: guesses[x] for x in variables(self.fails) if x in guesses} if guesses else {}

    @cached_property
    def exhaustive(self) -> bool:
        return sum(choice.width for choice in self.choices) <= _MAX_ENUMERATED_BITS

    @cached_property
    def tried(self) -> list[Choice]:
        if not self.exhaustive:
            return list(self._likely())
        every = product(*(map(x.like, range(1 << x.width)) for x in self.choices))
        return [dict(zip(self.choices, values, strict=True)) for values in every]

    @cached_property
    def failure(self) -> Term:
        """Wrong, whichever of the tried choices the source makes."""
        return all_of(substitute(self.fails, way) if way else self.fails for way in self.tried)

    def also_try(self, choice: Choice) -> None:
        self.failure &= substitute(self.fails, choice)
        self.tried.append(choice)
        vars(self).pop("rough", None)

    @cached_property
    def _terms(self) -> list[Term]:
        return walk([self.fails])

    @cached_property
    def rough(self) -> set[Term]:
        """The terms of `failure` and `wrong` that need not be rounded as numpy does."""
        ours, theirs = (run.machine.licences for run in (self.runs.source, self.runs.target))
        found = {x for x in self._terms if x in ours.approximate or x in theirs.approximate}
        if self.choices:  # Making a choice makes new terms.
            found |= {substitute(term, way) for term in found for way in self.tried}
        return found | {term for term in walk([self.failure, self.wrong]) if is_inexact(term)}

    @cached_property
    def doubt(self) -> Term:
        """Where a licence may explain any difference."""
        machines = self.runs.source.machine, self.runs.target.machine
        doubt = any_of(each for m in machines for each in m.licences.doubts(self._terms))
        guesses = machines[0].choices.guesses
        return substitute(doubt, {x: guesses[x] for x in variables(doubt) if x in guesses})

    def _likely(self) -> Iterator[Choice]:
        guess = dict(self.choices)
        yield guess
        if all(choice.width == 1 for choice in guess):  # The search adds those that it needs.
            return
        yield {choice: choice.like(0) for choice in guess}
        yield {choice: choice.like(-1) for choice in guess}
        # An undefined lane, or a NaN's bits, can be whatever the target has there.
        lanes = [question for question in self.questions if isinstance(question, SameLane)]
        yield guess | dict(
            each for x in lanes for each in _solved(x.source.bits, x.target.bits, guess)
        )
        # Else it can be what the target takes for it: a choice of its own, or an input.
        rivals = self.runs.target.machine.choices.guesses
        others = [x for x in self._terms if x.op == "var" and x not in guess]
        for theirs in islice(sorted(others, key=lambda x: x not in rivals), _MAX_BORROWED):
            yield guess | {choice: theirs for choice in guess if choice.width == theirs.width}


def _solved(term: Term, wanted: Term, guess: Choice) -> Iterator[tuple[Term, Term]]:
    """Choices with which the term may well have the wanted value."""
    while term.op in _INVERSES:
        open_sides = [n for n, x in enumerate(term.args) if any(v in guess for v in variables(x))]
        if not open_sides:
            return
        side = open_sides[0]
        other = term.args[1 - side]
        other = substitute(other, {x: guess[x] for x in variables(other) if x in guess})
        term, wanted = term.args[side], _INVERSES[term.op][side](wanted, other)
    yield from ((x, wanted) for x in variables(term) if x in guess and x.width == wanted.width)


def distinct_claims(runs: Runs, questions: Sequence[Question]) -> list[Claim]:
    """One of each kind, with the others as its twins. Raises `Exhausted`."""
    m = runs.source.machine
    near = _by_rarest_variable(runs.given)
    groups = _sharing_choices(runs, questions)
    claims: dict[Hashable, Claim] = {}
    for group in groups:
        roots = [question.wrong for question in group]
        inputs = variables(*roots) if near else []
        given = dict.fromkeys(c for x in (None, *inputs) for c in near.get(x, ()))
        claim = Claim(runs, group, tuple(given))
        if len(groups) == 1:
            return [claim]
        terms = walk([*roots, *claim.given])
        m.budget.spend(1 + len(terms) // _TERMS_PER_STEP)
        first = claims.setdefault(_up_to_renaming(runs, terms, roots, claim.given), claim)
        if first is not claim:
            first.twins.append(group)
    return list(claims.values())


def _by_rarest_variable(given: Sequence[Term]) -> dict[Term | None, list[Term]]:
    """A scalar that is used in every lane then does not tie the lanes together."""
    inputs = [variables(condition) for condition in given]
    uses = Counter(x for each in inputs for x in each)
    near: dict[Term | None, list[Term]] = {}
    for condition, each in zip(given, inputs, strict=True):
        fewest = min((uses[x] for x in each), default=0)
        keys: list[Term | None] = [x for x in each if uses[x] == fewest]
        for key in keys or [None]:
            near.setdefault(key, []).append(condition)
    return near


def _sharing_choices(runs: Runs, questions: Sequence[Question]) -> list[list[Question]]:
    """A choice in what is given ties no questions: it only serves to make the source undefined."""
    m = runs.source.machine
    leaders = list(range(len(questions)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    first_user: dict[Term, int] = {}
    for number, question in enumerate(questions if m.choices.guesses else ()):
        inputs = variables(question.wrong)
        m.budget.spend(len(inputs))
        for choice in filter(m.choices.guesses.__contains__, inputs):
            leaders[leader(number)] = leader(first_user.setdefault(choice, number))
    groups: dict[int, list[Question]] = {}
    for number, question in enumerate(questions):
        groups.setdefault(leader(number), []).append(question)
    return list(groups.values())


def _up_to_renaming(runs: Runs, terms: Sequence[Term], *roots: Sequence[Term]) -> Hashable:
    number = {term: n for n, term in enumerate(terms)}.__getitem__
    m = runs.source.machine
    nodes = [
        (x.width, x.params[1], x in m.choices.guesses)
        if x.op == "var"
        else (x.op, x.width, x.params, x in m.licences.approximate, *map(number, x.args))
        for x in terms
    ]
    return (*nodes, *(tuple(map(number, each)) for each in roots))
