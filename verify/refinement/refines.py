"""Does the target refine the source, and under which assumptions?"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf
from time import monotonic

from verify import collector
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import is_scalable, opaque_part
from verify.records import frozen
from verify.refinement.assumptions import ASSUMPTIONS
from verify.refinement.bounds import (
    bounded_reason,
    past_dead_loops,
    past_the_bound,
    within_the_bound,
)
from verify.refinement.kernels import decide_kernels
from verify.refinement.outcome import Outcome as Outcome
from verify.refinement.pair import Coverage, Pair
from verify.refinement.speculation import allowing_speculation
from verify.refinement.trial import GRACE_SECONDS, Attempt, Trial
from verify.refinement.verdict import Verdict
from verify.semantics.bound import DEFAULT_TRIPS, MAX_TRIPS
from verify.semantics.budget import Budget, Exhausted
from verify.semantics.checkpoints import LongLoops
from verify.semantics.definition import OpDef
from verify.semantics.induction import LongLoop
from verify.semantics.unmodelled import no_model, unmodelled
from verify.solving.prover import Prover

VSCALES = (1, 2, 4)
_SHARE_TO_DROP_ASSUMPTION = 0.1  # Of the time limit, for each one.
_LEAST_SECONDS_TO_DROP_ASSUMPTION = 1.0
_SHARE_FOR_INDUCTION = 0.3
_SHARE_TO_APPROXIMATE = 0.05
_LONGEST_AT_A_GLANCE = 256


@frozen
class Options:
    """`index_width` and `spirv` are what the passes say, for where the functions say nothing.

    With `minimal`, a proof is repeated without each assumption, and lists only those it needs.
    Samples also follow loops further. `unroll` is the trips of a loop that a proof covers at least.
    A `glance` follows no loop past that, and so costs far less.
    """

    assumptions: frozenset[str] = frozenset(ASSUMPTIONS)
    timeout: float = 10.0
    solvers: tuple[str, ...] = ()
    index_width: int | None = None
    spirv: bool = False
    minimal: bool = True
    unroll: int = DEFAULT_TRIPS
    glance: bool = False


@collector.seldom()
def refines(source: Placed, target: Placed, table: OpTable[OpDef], options: Options) -> Outcome:
    """Decide two well-typed functions."""
    try:
        if missing := unmodelled(source) or unmodelled(target):
            # An op without a model may itself ask for another signature, as one for sharding does.
            if not unmodelled(source) and _is_comparable(source) and _is_comparable(target):
                with suppress(Unsupported):  # Unrelated signatures are invalid even so.
                    Pair(source, target, table)
            return without_model(missing, table)
        if _depends_on_vscale(source) or _depends_on_vscale(target):
            return _at_each_vscale(source, target, table, options)
        pair = Pair(source, target, table, options.index_width, options.spirv)
        if pair.launches:
            decide = partial(allowing_speculation, decide=partial(_kernels, options=options))
            return decide_kernels(pair, decide, options.assumptions)
        if _is_proved_by_parts(pair, options):
            return Outcome(Verdict.PROVED)
        return allowing_speculation(pair, partial(_decide, options=options))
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


def _depends_on_vscale(placed: Placed) -> bool:
    for function in placed.with_callees():
        names = [op.name for op in function.walk()]
        if "vector.vscale" in names or any(map(is_scalable, function.types)):
            return True
    return False


def _is_proved_by_parts(pair: Pair, options: Options) -> bool:
    if not (pair.source.function.callees and pair.result_links):
        return False
    from verify.refinement.call_chains import proved_by_parts  # Late, for a quick start.

    return proved_by_parts(pair, Prover(options.timeout, options.solvers), options.assumptions)


def _at_each_vscale(
    source: Placed, target: Placed, table: OpTable[OpDef], options: Options
) -> Outcome:
    """Both sides share it. What is proved for a few is only `tested`."""
    from verify.dialects.vector.fixed_length import at_vscale  # Late, for a quick start.

    outcomes: list[Outcome] = []
    ends = monotonic() + options.timeout
    for number, scale in enumerate(VSCALES):
        share = max(ends - monotonic(), options.timeout / 10) / (len(VSCALES) - number)
        sides = at_vscale(source, scale, table), at_vscale(target, scale, table)
        outcome = refines(*sides, table, replace(options, timeout=float(f"{share:.2g}")))
        if outcome.verdict in (Verdict.REFUTED, Verdict.INVALID):
            reason = f"at vscale {scale}, {outcome.reason}"
            witness = outcome.witness and outcome.witness | {"vscale": scale, "summary": reason}
            return replace(outcome, reason=reason, witness=witness)
        if outcome.verdict == Verdict.UNSUPPORTED:
            if all(each.verdict == Verdict.VACUOUS for each in outcomes):
                return outcome
            outcomes.append(Outcome(Verdict.TESTED, f"at vscale {scale}, {outcome.reason}"))
            break
        outcomes.append(outcome)
    return _weakest(outcomes)


def _weakest(outcomes: list[Outcome]) -> Outcome:
    """What holds at every vscale."""
    used = tuple(name for name in ASSUMPTIONS if any(name in x.assumptions for x in outcomes))
    compared = [x for x in outcomes if x.verdict != Verdict.VACUOUS]
    if not compared:
        return outcomes[0]
    for outcome in compared:
        if outcome.verdict != Verdict.PROVED and not outcome.bound:
            return replace(outcome, assumptions=used)
    least = min(compared, key=lambda x: x.bound.get("trips", inf))
    reason = "; ".join(filter(None, ("proved for vscale 1, 2 and 4", least.reason)))
    return Outcome(Verdict.TESTED, reason, used, bound=least.bound | {"vscale": list(VSCALES)})


def _kernels(pair: Pair, options: Options) -> Outcome:
    """Long loops are unrolled only if they cannot be proved trip by trip."""
    if pair.coverage == Coverage.INVOCATION:
        with suppress(LongLoop):
            return _decide(replace(pair, long_loops=LongLoops.STOP), options)
        # Late, for a quick start.
        from verify.refinement.lockstep import approximates, proved_in_step

        prover = Prover(_SHARE_FOR_INDUCTION * options.timeout, options.solvers)
        if proof := proved_in_step(pair, prover, options.assumptions, minimal=options.minimal):
            return proof
        if approximates(pair, options.assumptions):
            with suppress(Exhausted):
                seconds = _SHARE_TO_APPROXIMATE * options.timeout
                return _decide(pair, replace(options, timeout=seconds))
            raise Unsupported("an approximated function in so long a loop")
    return _decide(pair, options)


def _with_fewest_assumptions(pair: Pair, best: Attempt, prover: Prover) -> Attempt:
    budget = Budget.of(max(prover.time_left, 0) + GRACE_SECONDS)
    seconds = max(_SHARE_TO_DROP_ASSUMPTION * prover.seconds, _LEAST_SECONDS_TO_DROP_ASSUMPTION)
    for name in best.runs.assumptions:
        briefly = Prover(min(prover.time_left, seconds), prover.names)
        needs_a_lane = best.verdict != Verdict.PROVED
        trial = Trial(pair, briefly, Budget(budget.ends), needs_a_lane)
        with suppress(Exhausted, Unsupported):
            without = trial.under(frozenset(best.runs.assumptions) - {name})
            covers = without.uncovered is None or best.uncovered is not None
            best = without if without.verdict == Verdict.PROVED and covers else best
    return best


def _decide(pair: Pair, options: Options) -> Outcome:
    if not pair.shows_anything:
        return Outcome(Verdict.VACUOUS, "the function returns nothing, so nothing is compared")
    prover = Prover(options.timeout, options.solvers)
    longest = _LONGEST_AT_A_GLANCE if options.glance else MAX_TRIPS
    best = within_the_bound(pair, prover, options.assumptions, options.unroll, longest)
    if best.uncovered is not None and best.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        pair, best = past_dead_loops(pair, best, prover, options.assumptions)
    if best.uncovered is not None and (best.verdict == Verdict.VACUOUS or not options.glance):
        pair, best = past_the_bound(pair, best, prover, options.assumptions, far=options.minimal)
    if best.verdict == Verdict.VACUOUS or (best.verdict == Verdict.PROVED and options.minimal):
        best = _with_fewest_assumptions(pair, best, prover) if best.runs.assumptions else best
    witness = best.witness()
    reason = witness.get("summary", best.reason)
    if best.verdict == Verdict.PROVED and "clean-arguments" in best.runs.assumptions:
        reason = f"narrow arguments must arrive {best.runs.reading.extension}-extended"
    if best.verdict == Verdict.PROVED and best.uncovered is not None:
        reason = "; ".join(filter(None, (bounded_reason(pair, best), reason)))
        bound = {"trips": pair.bound.trips}
        return Outcome(Verdict.TESTED, reason, best.runs.assumptions, bound=bound)
    return Outcome(best.verdict, reason, best.runs.assumptions, witness)
