"""Deciding two kernels: one invocation with one, or more where work may have moved."""

from collections.abc import Callable
from dataclasses import replace
from math import prod
from typing import Any

from verify.ir.errors import Unsupported
from verify.refinement.outcome import Outcome
from verify.refinement.pair import Coverage, Pair
from verify.refinement.partial_words import warn_of_partial_words
from verify.refinement.verdict import PASSING, Verdict
from verify.semantics.kernels import MAX_INVOCATIONS, shared_launch
from verify.semantics.launch import MOVED_WORK, Axes, Launch

RACE_FREE = "race-free"
_ONE = (1, 1, 1)

Decide = Callable[[Pair], Outcome]


def decide_kernels(pair: Pair, decide: Decide, assumed: frozenset[str]) -> Outcome:
    """Races are never looked for, so a proof needs `race-free`. Raises `Unsupported`."""
    outcome = _decided(pair, decide)
    if outcome.verdict not in PASSING:
        return outcome
    assert pair.launches
    ours, theirs = pair.launches
    if not ours.count and ours.formula and theirs.formula and ours.formula != theirs.formula:
        raise Unsupported("a change in how the count of workgroups is computed")
    warn_of_partial_words(pair)
    if RACE_FREE in assumed:
        return replace(outcome, assumptions=(*outcome.assumptions, RACE_FREE))
    if outcome.verdict == Verdict.PROVED or outcome.bound:
        reason = "it is right unless invocations race, which was not checked"
        return Outcome(Verdict.TESTED, reason, outcome.assumptions)
    return outcome


def _decided(pair: Pair, decide: Decide) -> Outcome:
    assert pair.launches
    ours, theirs = pair.launches
    same_size, same_count = _agree(ours.size, theirs.size), _agree(ours.count, theirs.count)
    if pair.target.function.kind == "spirv.func" or "spirv" in pair.target.dialects():
        return decide(pair) if same_size and same_count else _other_launch(ours, theirs)
    if theirs.is_promise and ((theirs.size and not ours.size) or (theirs.count and not ours.count)):
        raise Unsupported("a grid that only the target counts on")
    if not (same_size and same_count) or (ours.is_partial and _is_spread(pair)):
        return _all_of_it(pair, decide, same_count)
    outcome = decide(pair)
    if outcome.verdict != Verdict.REFUTED:
        return outcome
    if (ours.is_partial and not ours.count) and pair.reads(1, "block_id", "grid_dim"):
        return _in_one_workgroup(pair, decide)
    if _stands(pair, outcome.witness):
        return outcome
    if ours.is_partial or not _depends_on_the_open(pair):
        return _all_of_it(pair, decide, same_count)
    # Any launch is a fair one, so the witness's can refute, though it proves nothing.
    shown = outcome.witness["invocation"]
    found = Launch(tuple(shown["block_dim"]), tuple(shown["grid_dim"]))
    launches = shared_launch(shared_launch(ours, theirs), found), theirs
    outcome = decide(replace(pair, launches=launches, coverage=Coverage.GRID))
    if outcome.verdict != Verdict.REFUTED:
        raise Unsupported(MOVED_WORK)
    return outcome


def _depends_on_the_open(pair: Pair) -> bool:
    """Whether either side reads a part of the launch that neither gives."""
    assert pair.launches
    launch = Launch.merged(pair.launches)
    names = [] if launch.size else ["thread_id", "block_dim"]
    names += [] if launch.count else ["block_id", "grid_dim", "workgroup loop"]
    return bool(names) and (pair.repeats or pair.reads(0, *names) or pair.reads(1, *names))


def _is_spread(pair: Pair) -> bool:
    """Whether the pass gave out to threads what was written for a whole workgroup."""
    before, after = (
        any(op.name == "gpu.thread_id" for op in side.walk()) for side in (pair.source, pair.target)
    )
    return after and not before


def _agree(ours: Axes | None, theirs: Axes | None) -> bool:
    return ours == theirs or not (ours and theirs)


def _stands(pair: Pair, witness: dict[str, Any]) -> bool:
    """Whether no other invocation can make up for what this one does wrong."""
    levels = ("thread_id", "lane_id", "subgroup_id"), ("block_id",), ("workgroup loop",)
    ours, theirs = ([pair.reads(side, *names) for names in levels] for side in (0, 1))
    if not any(ours + theirs):
        return True
    # Without a race, a cell that this invocation writes on both sides is written by no other.
    return ours == theirs and len(witness.get("stores", ())) == 2 and not pair.repeats


def _in_one_workgroup(pair: Pair, decide: Decide) -> Outcome:
    """The compiler may have used a count that is not shown. No bound on it excludes one."""
    assert pair.launches
    ours, theirs = pair.launches
    hides_count = pair.reads(0, "grid_dim") and not pair.reads(1, "grid_dim")
    if not (hides_count or ours.mapping):
        alone = replace(pair, launches=(replace(ours, count=_ONE), replace(theirs, count=_ONE)))
        outcome = decide(alone)
        if outcome.verdict == Verdict.REFUTED and _stands(alone, outcome.witness):
            return outcome
    raise Unsupported(MOVED_WORK if ours.mapping else "a count of workgroups that is not shown")


def _all_of_it(pair: Pair, decide: Decide, same_count: bool) -> Outcome:
    """An arbitrary workgroup stands for all, if each does the same work on both sides."""
    assert pair.launches
    launch = Launch.merged(pair.launches)
    if launch.mapping and not launch.count:
        raise Unsupported(MOVED_WORK)
    if same_count and launch.count and prod(launch.count) > 1:
        outcome = decide(replace(pair, coverage=Coverage.WORKGROUP))
        if outcome.verdict != Verdict.REFUTED:
            return outcome
        if prod(launch.count) > MAX_INVOCATIONS:
            raise Unsupported(MOVED_WORK)
    return decide(replace(pair, coverage=Coverage.GRID))


def _other_launch(ours: Launch, theirs: Launch) -> Outcome:
    """With an invocation that only one side has."""
    is_size = not _agree(ours.size, theirs.size)
    a, b = (ours.size, theirs.size) if is_size else (ours.count, theirs.count)
    assert a and b
    axis = next(axis for axis in range(3) if a[axis] != b[axis])
    side, launch = ("source", ours) if a[axis] > b[axis] else ("target", theirs)
    place = [min(a[axis], b[axis]) if each == axis else 0 for each in range(3)]
    invocation = {
        "thread_id": place if is_size else [0, 0, 0],
        "block_id": [0, 0, 0] if is_size else place,
        "block_dim": list(launch.size or _ONE),
        "grid_dim": list(launch.count or _ONE),
    }
    what, one = ("a workgroup's size", "thread") if is_size else ("the grid", "workgroup")
    summary = (
        f"{what} is {b} in the target, but {a} in the source, "
        f"so only the {side} has {one} {tuple(place)}"
    )
    witness = {"kind": "launch", "inputs": [], "source": [], "target": [], "origin": ""}
    return Outcome(
        Verdict.REFUTED, summary, (), witness | {"invocation": invocation, "summary": summary}
    )
