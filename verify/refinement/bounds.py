"""What lies past the bound on loops.

A pair is first decided with its loops unrolled to the bound. If a defined run of the source can
go on, they are unrolled further, for a proof that covers all or else for samples. Last, a few
single inputs are followed further still.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import log

from verify.ir.errors import Unsupported
from verify.refinement.dead_code import without_dead_loops
from verify.refinement.long_runs import constant_count, long_inputs, long_samples
from verify.refinement.pair import Pair
from verify.refinement.runs import Runs
from verify.refinement.search import open_questions
from verify.refinement.trial import GRACE_SECONDS, Attempt, Trial
from verify.refinement.verdict import Verdict
from verify.refinement.watched import Watched
from verify.semantics.bound import DEFAULT_BOUND, MAX_TRIPS, Bound
from verify.semantics.budget import Budget, Exhausted
from verify.semantics.guides import Guide
from verify.semantics.loops import PAST_BOUND, TooManyTrips
from verify.semantics.machine import Event
from verify.semantics.writes import Layer, layers
from verify.solving.prover import OutOfTime, Prover
from verify.terms.numpy_backend import Assignment, Columns, as_columns, evaluate, row_of, values_at
from verify.terms.term import FALSE, Term, all_of, any_of

_NEAR, _FAR = Bound(40, 130), Bound(72, 400)
_NEAR_ALONE, _FAR_ALONE = Bound(300, 400), Bound(1100, 2000)
_LONG_NEST, _LONG_LOOP = 35, 260  # The trips of one input: past 2⁵ and past 2⁸.
_NEAR_COUNT, _FAR_COUNT = 130, 1030  # Of a loop with a constant count and an early exit.
_NESTED = 1.5  # See `_Explorer._depth`.
_SHARE_TO_LOOK = 0.1  # Of the time limit, for each question that can only improve a verdict.
_GIVING_UP = (Exhausted, Unsupported, RecursionError)


def within_the_bound(
    pair: Pair, prover: Prover, assumed: frozenset[str], trips: int, longest: int = MAX_TRIPS
) -> Attempt:
    """Sets the pair's bound, which is lower than `trips` for a deep nest."""
    trips = min(trips, MAX_TRIPS)
    in_all = max(DEFAULT_BOUND.in_all, 4 * (trips + 1) ** 2)
    while True:
        pair.bound = Bound(trips, in_all, longest)
        try:
            return Trial(pair, prover, Budget()).under(assumed)
        except TooManyTrips:
            if trips == 1:
                raise
            trips //= 2


def past_dead_loops(
    pair: Pair, first: Attempt, prover: Prover, assumed: frozenset[str]
) -> tuple[Pair, Attempt]:
    """A proof for every input from a source without its dead loops, or else `first`."""
    source = without_dead_loops(pair.source, first.runs.source.machine)
    if source is not pair.source:
        lean = replace(pair, source=source)
        with suppress(*_GIVING_UP):
            attempt = Trial(lean, prover, Budget()).under(assumed)
            if attempt.verdict == Verdict.PROVED and attempt.uncovered is None:
                return lean, attempt
    return pair, first


def past_the_bound(
    pair: Pair, first: Attempt, prover: Prover, assumed: frozenset[str], *, far: bool
) -> tuple[Pair, Attempt]:
    """A refutation, a proof for every input, or else `first`. Raises `Unsupported`."""
    explorer = _Explorer(pair, first, prover, assumed)
    if not _is_past_the_limit(first.runs):
        for bound in explorer.bounds(far=far):
            with suppress(*_GIVING_UP):
                if found := explorer.unrolled(bound):
                    return found
        for guide in explorer.guides(far=far):
            with suppress(*_GIVING_UP):
                if found := explorer.alone(guide, _FAR_ALONE if far else _NEAR_ALONE):
                    return found
    if first.verdict != Verdict.VACUOUS:
        return pair, first
    if not explorer.compared:
        raise Unsupported(_why_cut_off(first))
    return pair, first._replace(verdict=Verdict.PROVED, reason="")


def bounded_reason(pair: Pair, attempt: Attempt) -> str:
    """For a proof that does not cover every input."""
    source_ends = attempt.runs.source.machine.record.followed
    outlasts = attempt.uncovered and values_at([source_ends], attempt.uncovered) == [1]
    rest = "the target may go on where the source has ended" if outlasts else "a loop can go on"
    trips = pair.bound.trips
    return f"proved up to {trips} trip{'s' * (trips != 1)} of each loop, but {rest}"


def _cut_offs(runs: Runs) -> list[Event]:
    return [*runs.source.machine.record.cut_off, *runs.target.machine.record.cut_off]


def _is_past_the_limit(runs: Runs) -> bool:
    return {event.what for event in _cut_offs(runs)} == {runs.source.machine.setup.bound.too_long}


def _why_cut_off(attempt: Attempt) -> str:
    limits = (x.what for x in _cut_offs(attempt.runs) if x.what != PAST_BOUND)
    return next(limits, f"{PAST_BOUND} on every input")


class _Explorer:
    """`compared` is whether some sample has run to its end, with the source defined."""

    def __init__(self, pair: Pair, first: Attempt, prover: Prover, assumed: frozenset[str]) -> None:
        self.pair, self.first, self.prover, self.assumed = pair, first, prover, assumed
        self.budget = Budget.of(GRACE_SECONDS + _SHARE_TO_LOOK * prover.seconds)
        self.outlasting: Assignment | None = None
        self.compared = False

    def bounds(self, *, far: bool) -> Iterator[Bound]:
        """The usual one, and then one for a loop that seems to have a constant count."""
        is_costly = self._depth > _NESTED and _bases(self.first.runs) >= self.pair.bound.trips
        usual = _FAR if far and not is_costly else _NEAR
        yield usual
        count = constant_count(self.first.runs, _FAR_COUNT if far else _NEAR_COUNT)
        if count > usual.trips and self._depth < _NESTED:
            yield Bound(count, count + 1)

    def unrolled(self, most: Bound) -> tuple[Pair, Attempt] | None:
        trips = min(most.trips, int(most.in_all ** (1 / self._depth)) - 1)
        if trips <= self.pair.bound.trips + 2:
            return None
        pair = replace(self.pair, bound=most._replace(trips=trips, in_all=2 * most.in_all))
        runs = pair.run(self.first.runs.reading, self.budget)
        failure = _failure(runs)
        samples = long_samples(runs, failure, self.first.uncovered or {}, trips)
        if refuted := self._tried(pair, runs, failure, samples):
            return refuted
        goes_on, outlasts = evaluate([runs.sink, _outlasts(runs)], samples)
        if outlasts.any():
            self.outlasting = row_of(samples, int(outlasts.argmax()))
        if self.first.verdict == Verdict.TESTED or goes_on.any():
            return None
        return self._covering(pair, samples)

    def _covering(self, deepest: Pair, samples: Columns) -> tuple[Pair, Attempt] | None:
        """The verdict at the lowest bound that covers every input: a solver pays for each trip."""
        trips = self.pair.bound.trips
        while trips < deepest.bound.trips:
            trips = min(2 * trips, deepest.bound.trips)
            pair = replace(deepest, bound=deepest.bound._replace(trips=trips))
            runs = pair.run(self.first.runs.reading, self.budget)
            if evaluate([runs.sink], samples)[0].any():
                continue
            if Trial(pair, self._briefly(), self.budget).uncovered(runs) is None:
                attempt = Trial(pair, self.prover, Budget()).under(self.assumed)
                is_final = attempt.verdict != Verdict.TESTED and attempt.uncovered is None
                return (pair, attempt) if is_final else None
        return None

    def guides(self, *, far: bool) -> Iterator[Assignment]:
        """An input on which the target outlasts the source, and some with many trips."""
        if self.outlasting is None:
            with suppress(OutOfTime):
                self.outlasting = self._briefly().find(_outlasts(self.first.runs))
        if self.outlasting is not None:
            yield self.outlasting
        is_nest = self._depth > _NESTED
        if is_nest or far or not self.compared:
            yield from long_inputs(self.first.runs, _LONG_NEST if is_nest else _LONG_LOOP)

    def alone(self, inputs: Assignment, most: Bound) -> tuple[Pair, Attempt] | None:
        guide = Guide(as_columns(inputs), alone=True)
        pair = replace(self.pair, bound=most._replace(guide=guide))
        runs = pair.run(self.first.runs.reading, self.budget)
        known = inputs | dict.fromkeys(guide.zeros, 0)
        failure = _failure(runs)
        return self._tried(pair, runs, failure, long_samples(runs, failure, known))

    def _tried(
        self, pair: Pair, runs: Runs, failure: Term, samples: Columns
    ) -> tuple[Pair, Attempt] | None:
        """A difference in the samples is only a hint: it must stand in every reading."""
        ended = all_of([*runs.given, runs.target.machine.record.followed])
        compared, failing = evaluate([ended, failure], samples)
        self.compared |= bool(compared.any())
        if not failing.any():
            return None
        pair = replace(pair, hints={x: values[failing != 0] for x, values in samples.items()})
        attempt = Trial(pair, self._briefly(), Budget()).under(self.assumed)
        return (pair, attempt) if attempt.verdict == Verdict.REFUTED else None

    @property
    def _depth(self) -> float:
        """The power of the bound with which the trips grow: about how deep the loops nest."""
        runs = self.first.runs
        trips = max(run.machine.record.uncertain_trips for run in (runs.source, runs.target))
        nested = max((len(event.trips) for event in _cut_offs(runs)), default=1)
        return min(max(log(trips + 1, self.pair.bound.trips + 2), 1), nested)

    def _briefly(self) -> Prover:
        seconds = min(self.prover.time_left, _SHARE_TO_LOOK * self.prover.seconds)
        return Prover(max(seconds, 0), self.prover.names)


def _bases(runs: Runs) -> int:
    """How many unrelated addresses one buffer has, as for rows of a dynamic length.

    Each access is compared with all those from another base, so more trips cost their square.
    """

    def count(buffer: Watched) -> int:
        initial, log = buffer.allocation.initial, memory[buffer.of(runs.source.machine)].log
        listed = (layer for layer in layers(log) if isinstance(layer, Layer))
        cells = [*(initial.read if initial else ()), *(x.like for x in listed)]
        return len({cell.base for cell in cells})

    memory = runs.source.machine.state.memory
    return max(map(count, runs.buffers), default=0)


def _outlasts(runs: Runs) -> Term:
    """Where the source is defined and has ended, and the target was cut off."""
    ours, theirs = (run.machine.record.followed for run in (runs.source, runs.target))
    return FALSE if ours is theirs else all_of([*runs.given, ~theirs])


def _failure(runs: Runs) -> Term:
    wrong = any_of(question.wrong for question in open_questions(runs))
    return FALSE if wrong is FALSE else all_of(runs.given) & wrong
