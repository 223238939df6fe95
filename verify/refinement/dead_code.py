"""Leaving out dead ops, whose licences, choices and loops could spoil a proof or a witness."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Operation, Placed, Region
from verify.semantics.machine import Event, Machine


def without_dead_code(placed: Placed, ran: Machine) -> Placed:
    """Without the dead ops that were defined, and ended, in the machine's run."""
    if not ran.licences and not ran.record.undefined_from:
        return placed
    eventful = _ops_of(*ran.record.undefined_behaviour, *ran.record.cut_off)
    needed = _needed(placed, lambda op: not eventful.isdisjoint(_run_by(op, placed)))
    return _with_only(needed, placed)


def without_dead_loops(placed: Placed, ran: Machine) -> Placed:
    """Without the dead ops in which the run was cut off, or else the function as it is.

    A source only becomes more defined by this. So a proof carries over, and a witness does not.
    """
    cut_off, undefined = _ops_of(*ran.record.cut_off), _ops_of(*ran.record.undefined_behaviour)

    def stays(op: Operation) -> bool:
        run = set(_run_by(op, placed))
        return cut_off.isdisjoint(run) and not undefined.isdisjoint(run)

    needed = _needed(placed, stays)
    dead = (op for op in placed.function.walk() if op not in needed)
    is_any_cut_off = any(not cut_off.isdisjoint(_run_by(op, placed)) for op in dead)
    return _with_only(needed, placed) if is_any_cut_off else placed


def only_observed(placed: Placed, ran: Machine) -> Placed:
    """With just what a result or a write depends on, whether or not the rest is defined."""
    writers = {store.op for store in ran.record.stores}

    def is_root(op: Operation) -> bool:
        only_reads = op.results and not (op.regions or op.callee or op in writers)
        return not only_reads and has_effect(op, placed)

    return _with_only(needed_ops(placed.function, is_root), placed)


def _with_only(needed: set[Operation], placed: Placed) -> Placed:
    function = placed.function
    if needed.issuperset(function.walk()):
        return placed
    return replace(placed, function=replace(function, body=_only(needed, function.body)))


def _needed(placed: Placed, stays: Callable[[Operation], bool]) -> set[Operation]:
    return needed_ops(placed.function, lambda op: has_effect(op, placed) or stays(op))


def _ops_of(*events: Event) -> set[Operation]:
    return {event.op for event in events}


def _run_by(op: Operation, placed: Placed) -> Iterator[Operation]:
    for each in (op, *(inner for region in op.regions for inner in region.walk())):
        yield each
        if each.callee and (callee := placed.sibling(each.callee)):
            yield from callee.walk()


def _only(needed: Collection[Operation], region: Region) -> Region:
    def lean(op: Operation) -> Operation:
        regions = tuple(_only(needed, each) for each in op.regions)
        return replace(op, regions=regions) if regions else op

    blocks = (
        replace(x, ops=tuple(lean(op) for op in x.ops if op in needed)) for x in region.blocks
    )
    return Region(tuple(blocks))
