"""Deciding a pair under given assumptions, with its loops unrolled to one bound."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from strategies.environments import has_scalar
from verify.ir.errors import Unsupported
from verify.ir.types import BF16, F16, INDEX, Type
from verify.refinement.cases import MAX_CASES, guide_around, steering
from verify.refinement.pair import Pair
from verify.refinement.runs import Reading, Runs
from verify.refinement.search import NoProof, Refutation, Search, find_trivial, open_questions
from verify.refinement.verdict import Verdict
from verify.semantics.budget import Budget, Exhausted
from verify.solving.prover import OutOfTime, Prover
from verify.terms.numpy_backend import Assignment
from verify.terms.term import FALSE, TRUE, Term, all_of, any_of

_FINAL = (Verdict.PROVED, Verdict.VACUOUS)
_SHARE_BEFORE_CASES = 0.03  # Of the time left.
_FEW_QUESTIONS = 24
GRACE_SECONDS = 2.0  # For samples and the witness, when the solvers have used up the time.


class Attempt(NamedTuple):
    """The outcome in one reading. Few refutations are shown, so a witness is made on demand.

    The verdict is about the inputs within the bound. `uncovered` is an input past it, if there may
    be one on which the source is defined.
    """

    verdict: Verdict
    reason: str
    runs: Runs
    witness: Callable[[], dict[str, Any]] = dict
    uncovered: Assignment | None = None


def _lenient_readings(pair: Pair, plain: Runs) -> Iterator[Reading]:
    """Those with the assumptions that are taken up only when a proof needs them."""
    assumed = plain.reading.assumed
    env = pair.source.target_env
    widened: frozenset[Type] = frozenset(
        type
        for type in (F16, BF16)
        if env and type in pair.source_types and not has_scalar(env, str(type))
        if "excess-precision" in assumed and pair.lowers_to_spirv
    )
    fits = "index-fits" in assumed and pair.index_width == 32 and INDEX in pair.source_types
    if widened or fits:
        yield Reading(assumed, "any", widened, fits)
    if "clean-arguments" in assumed and plain.target.machine.record.narrow_arguments:
        yield Reading(assumed, "sign", widened, fits)
        yield Reading(assumed, "zero", widened, fits)


class Trial(NamedTuple):
    """With `needs_a_lane`, a source that is all poison is vacuous, though anything refines it."""

    pair: Pair
    prover: Prover
    budget: Budget
    needs_a_lane: bool = False

    def under(self, assumed: frozenset[str]) -> Attempt:
        """A proof in any reading is a proof. A refutation must hold in all of them."""
        shown = self._attempt(Reading(assumed))
        if shown.verdict in _FINAL:
            return shown
        if shown.verdict == Verdict.TESTED and self.pair.launches and self.prover.timed_out:
            return shown  # The other readings of a kernel only add to what was too hard.
        for reading in list(_lenient_readings(self.pair, shown.runs)):
            try:
                attempt = self._attempt(reading)
            except Exhausted:
                reason = "time ran out before every assumption was tried"
                return Attempt(Verdict.TESTED, reason, shown.runs)
            if attempt.verdict in _FINAL:
                return attempt
            is_better = attempt.verdict == Verdict.TESTED or reading.extension != "zero"
            shown = attempt if shown.verdict == Verdict.REFUTED and is_better else shown
        return shown

    def _attempt(self, reading: Reading) -> Attempt:
        search, found = self._search(reading)
        runs, table = search.runs, self.pair.table
        if isinstance(found, Refutation):
            from verify.refinement.witness import describe  # Late, for a quick start.

            return Attempt(
                Verdict.REFUTED, "", runs, lambda: describe(search.smallest(found), runs, table)
            )
        reason = found.reason if found else self._unearned_licence(runs)
        uncovered = self.uncovered(runs)
        try:
            if nothing := self._nothing_to_compare(runs):
                return Attempt(Verdict.VACUOUS, nothing, runs, uncovered=uncovered)
        except OutOfTime:
            reason = reason or "no input was found on which the source is defined"
        verdict = Verdict.TESTED if reason else Verdict.PROVED
        return Attempt(verdict, reason, runs, uncovered=uncovered)

    def uncovered(self, runs: Runs) -> Assignment | None:
        """None only if the bound is shown to cover every input."""
        try:
            return None if runs.sink is FALSE else self.prover.find(runs.sink)
        except OutOfTime:
            return {}

    def _search(self, reading: Reading) -> tuple[Search, Refutation | NoProof | None]:
        """Where loops run as long as the arguments say, a solver soon gives way to cases."""
        self.budget.limit(max(self.prover.time_left, 0) + GRACE_SECONDS)
        runs = self.pair.run(reading, self.budget)
        if self.pair.bound.guide or self.pair.hints or not (deciding := steering(runs)):
            return self._as_a_whole(runs)
        if len(open_questions(runs)) <= _FEW_QUESTIONS:
            seconds = _SHARE_BEFORE_CASES * max(self.prover.time_left, 0)
            briefly = self._replace(prover=Prover(seconds, self.prover.names))
            search, found = briefly._as_a_whole(runs)
            if not isinstance(found, NoProof):
                return replace(search, prover=self.prover), found
        whole = Search(runs, self.prover)
        with suppress(OutOfTime, Unsupported, Exhausted):
            return self._by_cases(whole, deciding)
        if self.budget.is_spent:
            return whole, NoProof(f"not every trip count was decided in {self.prover.seconds:g} s")
        return self._as_a_whole(runs)

    def _by_cases(
        self, whole: Search, deciding: list[Term]
    ) -> tuple[Search, Refutation | NoProof | None]:
        """Raises `OutOfTime` where the cases are too many."""
        runs, unproved = whole.runs, None
        left = all_of([*runs.given, runs.target.machine.record.followed])
        ended = runs.target.machine.record.undefined_behaviour  # Perhaps before it was cut off.
        left |= all_of(runs.given) & any_of(event.condition for event in ended)
        for _ in range(MAX_CASES):
            if (inputs := self.prover.find(left)) is None:
                return whole, unproved
            guide = guide_around(inputs, deciding)
            pair = replace(self.pair, bound=self.pair.bound._replace(guide=guide))
            pair.run(runs.reading, self.budget)  # Now the guide knows its path from the start.
            search, found = self._replace(pair=pair)._search(runs.reading)
            if isinstance(found, Refutation):
                return search, found
            if search.runs.sink is not FALSE or self.prover.time_left <= 0:
                break
            unproved = unproved or found
            left &= ~all_of(guide.assumed)
        raise OutOfTime

    def _as_a_whole(self, runs: Runs) -> tuple[Search, Refutation | NoProof | None]:
        """The source first guesses its choices, which mostly ends in identical terms."""
        reading, search = runs.reading, Search(runs, self.prover)
        if not search.runs.source.machine.choices.count:
            return search, search.run()
        if not search.run(any_difference=True):
            return search, None
        search = Search(self.pair.run(reading, self.budget, open_choices=True), self.prover)
        return search, search.run()

    def _unearned_licence(self, runs: Runs) -> str:
        """A target that may round in more ways than the source is never proved."""
        granted = runs.target.machine.licences.granted
        try:
            if not granted:
                return ""
            loose, found = self._search(runs.reading._replace(loose=True))
            if not found and not self._covers_less(loose.runs, runs):
                return ""
        except Exhausted:
            return "time ran out before other roundings were tried"
        extra = granted - runs.source.machine.licences.granted
        return f"the target is free in '{min(extra or granted)}' where the source is not"

    def _covers_less(self, loose: Runs, exact: Runs) -> bool:
        """Whether only another rounding may take a loop past the bound."""
        return self.uncovered(loose) is not None and self.uncovered(exact) is None

    def _nothing_to_compare(self, runs: Runs) -> str:
        """Why a proof would be empty. Raises `OutOfTime`."""
        if not runs.results:
            return "the function returns nothing, and touches no memory that a caller can see"
        defined = all_of([*runs.given, runs.target.machine.record.followed])
        or_excused = ", or is excused by index-fits," if runs.reading.index_fits else ""
        if self._never(defined):
            return f"the source has undefined behaviour{or_excused} on every input"
        if self.needs_a_lane or runs.reading.index_fits:
            some = any_of(x.matters(lane) for x in runs.results for lane in range(len(x.source)))
            if self._never(defined & some):
                return f"the source is poison{or_excused} on every input"
        return ""

    def _never(self, condition: Term) -> bool:
        if condition is TRUE or find_trivial(condition, {}) is not None:
            return False
        return self.prover.find(condition) is None
