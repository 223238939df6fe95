"""Leaving out dead ops, whose licences and choices could spoil both a proof and a witness."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Operation, Placed, Region
from verify.semantics.machine import Machine


def without_dead_code(placed: Placed, ran: Machine) -> Placed:
    """Without the dead ops that were defined, and ended, in the machine's run."""
    if not ran.licences and not ran.record.undefined_from:
        return placed
    eventful = {event.op for event in (*ran.record.undefined_behaviour, *ran.record.cut_off)}

    def is_root(op: Operation) -> bool:
        return has_effect(op, placed) or not eventful.isdisjoint(_run_by(op, placed))

    function = placed.function
    needed = needed_ops(function, is_root)
    if needed.issuperset(function.walk()):
        return placed
    return replace(placed, function=replace(function, body=_only(needed, function.body)))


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
