"""Proving two kernels trip by trip, where their long loops keep in step.

What fails here may fail on memory that no run has, so it refutes nothing.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify.ir.errors import Unsupported
from verify.ir.types import I1, IntType
from verify.refinement.outcome import Outcome
from verify.refinement.pair import Pair
from verify.refinement.questions import Compared
from verify.refinement.runs import Reading, Runs
from verify.refinement.search import Search, find_trivial
from verify.refinement.trial import GRACE_SECONDS
from verify.refinement.verdict import Verdict
from verify.semantics.budget import Budget, Exhausted
from verify.semantics.checkpoints import Checkpoint, LongLoops
from verify.semantics.exact import Exact, twos
from verify.semantics.induction import OutOfStep, note_checkpoint, varying
from verify.semantics.lanes import Lane
from verify.semantics.storage import BYTE
from verify.solving.prover import OutOfTime, Prover
from verify.terms.numpy_backend import Assignment
from verify.terms.term import Term, all_of, is_inexact, substitute, variable, variables, walk

_INPUTS_TRIED = 4


def proved_in_step(
    pair: Pair, prover: Prover, assumed: frozenset[str], *, minimal: bool
) -> Outcome | None:
    """For any number of trips. None says nothing."""
    pair = replace(pair, long_loops=LongLoops.SUMMARISE)
    needed = _assumptions_of_proof(pair, prover, assumed)
    if needed is None:
        return None
    for name in needed if minimal else ():
        fewer = _assumptions_of_proof(pair, prover, frozenset(needed) - {name})
        needed = needed if fewer is None else fewer
    return Outcome(Verdict.PROVED, "", needed)


def approximates(pair: Pair, assumed: frozenset[str]) -> bool:
    """Whether the target does without a function such as `exp`, so that no proof can be had."""
    pair = replace(pair, long_loops=LongLoops.SUMMARISE)
    with suppress(Unsupported, Exhausted):
        runs = pair.run(Reading(assumed), Budget.of(GRACE_SECONDS))
        ours, theirs = (
            {x.params[1] for x in walk(run.machine.record.computed) if is_inexact(x)}
            for run in (runs.source, runs.target)
        )
        return theirs < ours
    return False


def _assumptions_of_proof(
    pair: Pair, prover: Prover, assumed: frozenset[str]
) -> tuple[str, ...] | None:
    with suppress(Unsupported, Exhausted, OutOfTime):
        runs = pair.run(Reading(assumed), Budget.of(GRACE_SECONDS))
        source, target = runs.source.machine, runs.target.machine
        if target.licences or source.record.cut_off or target.record.cut_off or not runs.results:
            return None
        runs = runs._replace(results=[*runs.results, *_at_checkpoints(runs)])
        if not Search(runs, prover).run(any_difference=True) and _is_ever_defined(runs, prover):
            return runs.assumptions
    return None


def _at_checkpoints(runs: Runs) -> Iterator[Compared]:
    machines = runs.source.machine, runs.target.machine
    for m in machines:  # A summary lists no writes, so the usual comparison would miss them.
        note_checkpoint(m, {n: buffer.of(m) for n, buffer in enumerate(runs.buffers)}, [])
    ours, theirs = (m.record.checkpoints for m in machines)
    if list(map(_shape, ours)) != list(map(_shape, theirs)):
        raise OutOfStep
    for a, b in zip(ours, theirs, strict=True):
        yield Compared(I1, [I1], [Lane(a.path)], [Lane(b.path)])
        source, target = list(a.lanes), list(b.lanes)
        for key, (allocation, _) in a.memory.items():
            address = Exact.unsigned(variable("byte", allocation.span - twos(BYTE))) * BYTE
            # The target is read first, so that the source can guess its choices.
            for lanes, (each, log) in ((target, b.memory[key]), (source, a.memory[key])):
                lanes.append(each.read(log, address, BYTE, machines[0].budget))
        scalars = [IntType(lane.bits.width) for lane in source]
        yield Compared(I1, scalars, source, target, excused=[~a.path] * len(source))


def _shape(checkpoint: Checkpoint) -> object:
    spans = {key: allocation.span for key, (allocation, _) in checkpoint.memory.items()}
    return [lane.bits.width for lane in checkpoint.lanes], spans


def _is_ever_defined(runs: Runs, prover: Prover) -> bool:
    """Whether an input is found on which every trip is defined, whatever the earlier ones left.

    One that suits the last trips mostly does. A trip that it does not suit narrows the search.
    """
    m = runs.source.machine
    defined = all_of(runs.given)
    wanted = defined & all_of(m.record.last_trips)
    of_a_trip = varying(m, [wanted, defined])
    of_the_input = set(variables(defined)) - of_a_trip
    for _ in range(_INPUTS_TRIED):
        if (inputs := _find(wanted, prover)) is None:
            return False
        if (trip := _find(~_fixed(defined, of_the_input, inputs), prover)) is None:
            return True
        wanted &= _fixed(defined, of_a_trip, trip)
    return False


def _find(condition: Term, prover: Prover) -> Assignment | None:
    found = find_trivial(condition, {})
    return prover.find(condition) if found is None else found


def _fixed(condition: Term, some: set[Term], values: Assignment) -> Term:
    return substitute(condition, {x: x.like(values.get(x, 0)) for x in some})
