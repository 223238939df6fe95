"""A `spirv.mlir.loop` that counts as an `scf.for` does, so that induction applies to it."""

from dataclasses import replace

from verify.ir.program import Region
from verify.semantics import induction
from verify.semantics.control import Values, deciding
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine

_IS_SIGNED = {"spirv.SLessThan": True, "spirv.ULessThan": False}


def summary(m: Machine, region: Region) -> Values | None:
    """Its results, or None if it is to be unrolled."""
    if len(region.blocks) != 4 or len(region.blocks[1].ops) != 2:
        return None
    entry, header, body, end = region.blocks
    (test, fork), [merge], back = header.ops, end.ops, body.ops[-1]
    if not (test.name in _IS_SIGNED and header.arguments and back.name == "spirv.Branch"):
        return None
    if fork.operands != test.results or list(fork.successors) != [(2, ()), (3, ())]:
        return None
    (counter, *carried), (following, *passed) = header.arguments, back.successors[0].operands
    increment = next((op for op in body.ops if op.results == (following,)), None)
    if not (increment and increment.name == "spirv.IAdd"):
        return None
    if not (test.operands[0] is increment.operands[0] is counter):
        return None
    first, *initial = entry.ops[0].successors[0].operands
    fixed = first, test.operands[1], increment.operands[1]
    inside = {*header.values(), *body.values()}
    uses_test = any(test.results[0] in op.uses for op in Region((body,)).walk())
    if uses_test or inside & {*fixed, *(x for x in merge.operands if x not in carried)}:
        return None
    lanes = [m.values[x][0] for x in fixed]
    lower, upper, step = (lane.bits for lane in lanes)
    signed = _IS_SIGNED[test.name]
    if not induction.is_summarised(m, lower, upper, step, signed=signed):
        return None
    # A counter may wrap or stand still here. That can be held against a target, but no source
    # may count it as undefined.
    if any(lane.undefined for lane in lanes) or (m.is_source and step.value != 1):
        raise induction.OutOfStep
    for value in fixed[:2]:
        deciding(m, m.values[value])
    m.undefined_if(step.slt(1) if signed else step.eq(0), "a step below 1")
    yields = replace(merge, operands=(following, *passed))
    trip = Region.of(header.arguments, (*body.ops[:-1], yields))

    def run(*arguments: Lanes) -> Values:
        next_counter, *results = m.run(trip, *arguments)
        deciding(m, next_counter)
        return results

    given = [m.values[x] for x in initial]
    results = induction.summarised(m, (lower, upper, step), given, run, signed=signed)
    m.values.update(zip(carried, results, strict=True))
    return [m.values[x] for x in merge.operands]
