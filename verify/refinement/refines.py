"""Does the target refine the source, and under which assumptions?"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from strategies.environments import has_scalar
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import BF16, F16, INDEX, Type, opaque_part
from verify.refinement.assumptions import ASSUMPTIONS
from verify.refinement.pair import Pair, Reading, Runs
from verify.refinement.search import NoProof, Refutation, Search, find_trivial
from verify.refinement.verdict import Verdict
from verify.semantics.budget import Budget, Exhausted
from verify.semantics.definition import OpDef
from verify.semantics.unmodelled import no_model, unmodelled
from verify.solving.prover import OutOfTime, Prover
from verify.terms.term import TRUE, Term, all_of, any_of

_FINAL = (Verdict.PROVED, Verdict.VACUOUS)
_SHARE_TO_DROP_ASSUMPTION = 0.1  # Of the time limit, for each one.
_LEAST_SECONDS_TO_DROP_ASSUMPTION = 1.0
_GRACE_SECONDS = 2.0  # For samples and the witness, when the solvers have used up the time.


@dataclass(frozen=True)
class Options:
    """`index_width` and `spirv` are what the passes say, for where the functions say nothing.

    With `minimal`, a proof is repeated without each assumption, and lists only those it needs.
    """

    assumptions: frozenset[str] = frozenset(ASSUMPTIONS)
    timeout: float = 10.0
    solvers: tuple[str, ...] = ()
    index_width: int | None = None
    spirv: bool = False
    minimal: bool = True


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    witness: dict[str, Any] = field(default_factory=dict)
    unsupported: tuple[str, ...] = ()


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Terms form no cycles, and the collector would walk all of them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def refines(source: Placed, target: Placed, table: OpTable[OpDef], options: Options) -> Outcome:
    """Decide two well-typed functions."""
    try:
        if missing := unmodelled(source) or unmodelled(target):
            if _is_comparable(source) and _is_comparable(target):
                with suppress(Unsupported):  # Unrelated signatures are invalid, whatever the ops.
                    Pair(source, target, table)
            return without_model(missing, table)
        return _decide(Pair(source, target, table, options.index_width, options.spirv), options)
    except IllTyped as broken:
        return Outcome(Verdict.INVALID, str(broken))
    except Unsupported as failure:
        name = str(failure)
    except RecursionError:
        name = "so long a chain of ops"
    except Exhausted:
        name = f"a function too large to compare within {options.timeout:g} s"
    return without_model([name])


def without_model(missing: list[str], table: OpTable[OpDef] | None = None) -> Outcome:
    return Outcome(Verdict.UNSUPPORTED, no_model(missing, table), unsupported=tuple(missing))


def _is_comparable(placed: Placed) -> bool:
    function = placed.function
    types = (*(argument.type for argument in function.arguments), *function.result_types)
    return bool(function.has_body and function.result_types) and not any(map(opaque_part, types))


class _Attempt(NamedTuple):
    """The outcome in one reading. Few refutations are shown, so a witness is made on demand."""

    verdict: Verdict
    reason: str
    runs: Runs
    witness: Callable[[], dict[str, Any]] = dict


def _decide(pair: Pair, options: Options) -> Outcome:
    if not pair.result_links:
        return Outcome(Verdict.VACUOUS, "the function returns nothing, so nothing is compared")
    prover = Prover(options.timeout, options.solvers)
    best = _Trial(pair, prover, Budget()).under(options.assumptions)
    # A dead op's licences and choices can get in the way of both a proof and a witness.
    if best.verdict == Verdict.TESTED and (lean := pair.without_dead_code(best.runs)):
        with suppress(Exhausted):
            pair, best = lean, _Trial(lean, prover, Budget()).under(options.assumptions)
    if best.verdict == Verdict.VACUOUS or (best.verdict == Verdict.PROVED and options.minimal):
        budget = Budget.of(max(prover.time_left, 0) + _GRACE_SECONDS)
        seconds = max(_SHARE_TO_DROP_ASSUMPTION * prover.seconds, _LEAST_SECONDS_TO_DROP_ASSUMPTION)
        for name in best.runs.assumptions:
            briefly = Prover(min(prover.time_left, seconds), prover.names)
            trial = _Trial(
                pair, briefly, Budget(budget.ends), needs_a_lane=best.verdict != Verdict.PROVED
            )
            with suppress(Exhausted, Unsupported):
                without = trial.under(frozenset(best.runs.assumptions) - {name})
                best = without if without.verdict == Verdict.PROVED else best
    witness = best.witness()
    reason = witness.get("summary", best.reason)
    if best.verdict == Verdict.PROVED and "clean-arguments" in best.runs.assumptions:
        reason = f"narrow arguments must arrive {best.runs.reading.extension}-extended"
    return Outcome(best.verdict, reason, best.runs.assumptions, witness)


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


class _Trial(NamedTuple):
    """With `needs_a_lane`, a source that is all poison is vacuous, though anything refines it."""

    pair: Pair
    prover: Prover
    budget: Budget
    needs_a_lane: bool = False

    def under(self, assumed: frozenset[str]) -> _Attempt:
        """A proof in any reading is a proof. A refutation must hold in all of them."""
        shown = self._attempt(Reading(assumed))
        if shown.verdict in _FINAL:
            return shown
        for reading in list(_lenient_readings(self.pair, shown.runs)):
            try:
                attempt = self._attempt(reading)
            except Exhausted:
                reason = "time ran out before every assumption was tried"
                return _Attempt(Verdict.TESTED, reason, shown.runs)
            if attempt.verdict in _FINAL:
                return attempt
            is_better = attempt.verdict == Verdict.TESTED or reading.extension != "zero"
            shown = attempt if shown.verdict == Verdict.REFUTED and is_better else shown
        return shown

    def _attempt(self, reading: Reading) -> _Attempt:
        search, found = self._search(reading)
        runs, table = search.runs, self.pair.table
        if isinstance(found, Refutation):
            from verify.refinement.witness import describe  # Late, for a quick start.

            return _Attempt(
                Verdict.REFUTED, "", runs, lambda: describe(search.smallest(found), runs, table)
            )
        reason = found.reason if found else self._unearned_licence(runs)
        try:
            if nothing := self._nothing_to_compare(runs):
                return _Attempt(Verdict.VACUOUS, nothing, runs)
        except OutOfTime:
            reason = reason or "no input was found on which the source is defined"
        return _Attempt(Verdict.TESTED if reason else Verdict.PROVED, reason, runs)

    def _search(self, reading: Reading) -> tuple[Search, Refutation | NoProof | None]:
        """The source first guesses its choices, which mostly ends in identical terms."""
        self.budget.limit(max(self.prover.time_left, 0) + _GRACE_SECONDS)
        search = Search(self.pair.run(reading, self.budget), self.prover)
        if not search.runs.source.machine.choices.count:
            return search, search.run()
        if not search.run(any_difference=True):
            return search, None
        del search  # Its terms may be many.
        search = Search(self.pair.run(reading, self.budget, open_choices=True), self.prover)
        return search, search.run()

    def _unearned_licence(self, runs: Runs) -> str:
        """A target that may round in more ways than the source is never proved."""
        granted = runs.target.machine.licences.granted
        try:
            if not granted or not self._search(runs.reading._replace(loose=True))[1]:
                return ""
        except Exhausted:
            return "time ran out before other roundings were tried"
        extra = granted - runs.source.machine.licences.granted
        return f"the target is free in '{min(extra or granted)}' where the source is not"

    def _nothing_to_compare(self, runs: Runs) -> str:
        """Why a proof would be empty. Raises `OutOfTime`."""
        defined = all_of(runs.given)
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
