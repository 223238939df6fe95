"""Does the target refine the source, and under which assumptions?"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from verify.check.assumptions import ASSUMPTIONS
from verify.check.interpreter import suggestion, unmodelled
from verify.check.pair import Pair, Reading, Runs
from verify.check.search import NoProof, Refutation, Search
from verify.check.witness import describe
from verify.dialects.definition import OpDef
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Placed
from verify.ir.syntax import OpTable
from verify.ir.types import BF16, F16, INDEX, Type, opaque_part
from verify.terms.prover import OutOfTime, Prover
from verify.terms.term import all_of, any_of
from verify.values.budget import Budget, Exhausted

_CAPABILITIES = {F16: "Float16", BF16: "BFloat16TypeKHR"}
_FINAL = ("proved", "vacuous")
_SECONDS_TO_DROP_ASSUMPTION = 1.0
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
    verdict: str
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    witness: dict[str, Any] = field(default_factory=dict)
    unsupported: tuple[str, ...] = ()


def refines(source: Placed, target: Placed, table: OpTable[OpDef], options: Options) -> Outcome:
    """Decide two well-typed functions."""
    try:
        if missing := unmodelled(source) or unmodelled(target):
            if _is_comparable(source) and _is_comparable(target):
                with suppress(Unsupported):  # Unrelated signatures are invalid, whatever the ops.
                    Pair(source, target, table)
            named = ", ".join(name + suggestion(name, table) for name in missing)
            return Outcome("unsupported", f"no model for {named}", unsupported=tuple(missing))
        return _decide(Pair(source, target, table, options.index_width, options.spirv), options)
    except IllTyped as broken:
        return Outcome("invalid", str(broken))
    except Unsupported as failure:
        name = str(failure)
    except RecursionError:
        name = "so long a chain of ops"
    except Exhausted:
        name = f"a function too large to compare within {options.timeout:g} s"
    return Outcome("unsupported", f"no model for {name}", unsupported=(name,))


def _is_comparable(placed: Placed) -> bool:
    function = placed.function
    types = (*(argument.type for argument in function.arguments), *function.result_types)
    return bool(function.body and function.result_types) and not any(map(opaque_part, types))


@dataclass(frozen=True)
class _Attempt:
    """The outcome in one reading. Few refutations are shown, so a witness is made on demand."""

    verdict: str
    reason: str
    runs: Runs
    witness: Callable[[], dict[str, Any]] = dict


def _decide(pair: Pair, options: Options) -> Outcome:
    if not pair.result_links:
        return Outcome("vacuous", "the function returns nothing, so nothing is compared")
    prover = Prover(options.timeout, options.solvers)
    best = _under(pair, options.assumptions, prover)
    if best.verdict == "vacuous" or (best.verdict == "proved" and options.minimal):
        for name in best.runs.assumptions:
            fewer = frozenset(best.runs.assumptions) - {name}
            briefly = Prover(min(prover.time_left, _SECONDS_TO_DROP_ASSUMPTION), prover.names)
            with suppress(Exhausted, Unsupported):
                if prover.time_left > -_GRACE_SECONDS:
                    without = _under(pair, fewer, briefly)
                    best = without if without.verdict == "proved" else best
    witness = best.witness()
    return Outcome(
        best.verdict, witness.get("summary", best.reason), best.runs.assumptions, witness
    )


def _under(pair: Pair, assumed: frozenset[str], prover: Prover) -> _Attempt:
    """A proof in any reading is a proof. A refutation must hold in all of them."""
    attempts = [_attempt(pair, Reading(assumed), prover)]
    if attempts[0].verdict in _FINAL:
        return attempts[0]
    for reading in _lenient_readings(pair, attempts[0].runs):
        try:
            attempts.append(_attempt(pair, reading, prover))
        except Exhausted:
            reason = "time ran out before the assumptions were tried"
            return _Attempt("tested", reason, attempts[0].runs)
        if attempts[-1].verdict in _FINAL:
            return attempts[-1]
    shown = [each for each in attempts if each.runs.reading.extension != "zero"]
    return next((each for each in attempts if each.verdict == "tested"), shown[-1])


def _lenient_readings(pair: Pair, plain: Runs) -> Iterator[Reading]:
    """Those with the assumptions that are taken up only when a proof needs them."""
    assumed = plain.reading.assumed
    env = pair.target.target_env or pair.source.target_env
    widened: frozenset[Type] = frozenset(
        type
        for type, capability in _CAPABILITIES.items()
        if env and type in pair.source_types and not re.search(rf"\b{capability}\b", env)
        if "excess-precision" in assumed
    )
    fits = "index-fits" in assumed and pair.index_width == 32 and INDEX in pair.source_types
    if widened or fits:
        yield Reading(assumed, "any", widened, fits)
    if "clean-arguments" in assumed and plain.target.machine.narrow_arguments:
        yield Reading(assumed, "sign", widened, fits)
        yield Reading(assumed, "zero", widened, fits)


def _attempt(pair: Pair, reading: Reading, prover: Prover) -> _Attempt:
    search, found = _search(pair, reading, prover)
    runs = search.runs
    if isinstance(found, Refutation):
        refutation = found
        return _Attempt(
            "refuted", "", runs, lambda: describe(search.smallest(refutation), runs, pair.table)
        )
    reason = found.reason if found else ""
    granted = runs.target.machine.licences.granted
    if granted and not reason and _search(pair, replace(reading, loose=True), prover)[1]:
        extra = granted - runs.source.machine.licences.granted
        reason = f"the target is free in '{min(extra or granted)}' where the source is not"
    try:
        if nothing := _nothing_to_compare(runs, prover):
            return _Attempt("vacuous", nothing, runs)
    except OutOfTime:
        reason = reason or "no input was found on which the source is defined"
    return _Attempt("tested" if reason else "proved", reason, runs)


def _search(
    pair: Pair, reading: Reading, prover: Prover
) -> tuple[Search, Refutation | NoProof | None]:
    """The source first guesses its choices, which mostly ends in identical terms."""
    budget = Budget.of(max(prover.time_left, 0) + _GRACE_SECONDS)
    search = Search(pair.run(reading, budget), prover)
    guessed = bool(search.runs.source.machine.kinds_chosen)
    found = search.run(any_difference=guessed)
    if guessed and found:
        budget = Budget.of(max(prover.time_left, 0) + _GRACE_SECONDS)
        search = Search(pair.run(reading, budget, open_choices=True), prover)
        found = search.run()
    return search, found


def _nothing_to_compare(runs: Runs, prover: Prover) -> str:
    """Why a proof would be empty. Raises `OutOfTime`."""
    defined = all_of(runs.given)
    if runs.given and prover.find(defined) is None:
        return "the source has undefined behaviour, or breaks an assumption, on every input"
    if "math-domain" in runs.assumptions:  # It works by making the source poison.
        some = any_of(~lane.poison for result in runs.results for lane in result.source)
        if prover.find(defined & some) is None:
            return "the source is poison, or breaks an assumption, on every input"
    return ""
