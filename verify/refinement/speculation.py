"""Tensor ops that a pass has hoisted out of a loop or a branch.

MLIR lets them run on any operands, yet their lowerings access memory unchecked. So a target that is
undefined only there is neither refuted nor proved.
"""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from verify.ir.program import Operation, Placed
from verify.ir.traits import KEEPS_ELEMENTS_APART, PURE, Trait
from verify.ir.types import MemRefType, TensorType
from verify.refinement.outcome import Outcome
from verify.refinement.pair import Pair
from verify.refinement.verdict import Verdict
from verify.semantics.definition import Meaning
from verify.semantics.machine import Event, Machine
from verify.semantics.scalars import UNEQUAL_SIZES
from verify.semantics.tensors import Tensor
from verify.terms.term import Term, any_of


def allowing_speculation(pair: Pair, decide: Callable[[Pair], Outcome]) -> Outcome:
    """What such an op refutes is decided again, with poison for its undefined behaviour."""
    strict = decide(pair)
    if strict.witness.get("kind") != "undefined behaviour":
        return strict
    names = {op.name for op in _ops(pair.target) if _is_speculatable(op) or _zips_tensors(op)}
    blamed = names.intersection(strict.witness["origin"].split())
    if not blamed or not any(op.regions or op.successors for op in _ops(pair.source)):
        return strict
    ops = pair.table.ops
    lenient = {x: replace(ops[x], meaning=partial(_speculated, ops[x].meaning)) for x in names}
    table = replace(pair.table, ops=ChainMap(lenient, ops))  # type: ignore[arg-type]
    outcome = decide(replace(pair, table=table))
    if outcome.verdict not in (Verdict.PROVED, Verdict.TESTED):
        return outcome
    doubt = f"the target runs {min(blamed)} on operands that do not fit, which MLIR allows"
    reason = "; ".join(filter(None, (doubt, outcome.reason)))
    return replace(outcome, verdict=Verdict.TESTED, reason=reason)


def _ops(placed: Placed) -> list[Operation]:
    return [op for function in placed.with_callees() for op in function.walk()]


def _is_speculatable(op: Operation) -> bool:
    on_buffer = any(isinstance(type, MemRefType) for type in op.operand_types)
    return Trait.SPECULATABLE in op.traits and not on_buffer


def _zips_tensors(op: Operation) -> bool:
    """Whether it takes the elements of tensors side by side, though their sizes may differ."""
    dynamic = [x for x in op.operand_types if isinstance(x, TensorType) and not x.is_static]
    return len(dynamic) > 1 and op.traits >= PURE | KEEPS_ELEMENTS_APART


def _is_misfit(event: Event) -> bool:
    return _is_speculatable(event.op) or event.what == UNEQUAL_SIZES


def _speculated(meaning: Meaning, m: Machine, *operands: Any) -> Any:
    op, events = m.op, m.record.undefined_behaviour
    before = len(events)
    result = meaning(m, *operands)
    own = [event for event in events[before:] if event.op is op and _is_misfit(event)]
    if m.is_source or not own:
        return result
    events[before:] = [event for event in events[before:] if event not in own]
    unfit = any_of(event.condition for event in own)
    earlier = any_of(x.condition for x in m.record.origins if _is_speculatable(x.op))
    m.record.origins.append(Event(unfit, op, "poison"))
    if Trait.UPDATES not in op.traits:
        return _spoiled(result, unfit)
    # Subset hoisting reads a part before a loop and writes it back after, trips or none.
    [updated] = result if isinstance(result, list) else [result]
    spoiled, dest = _spoiled(updated, unfit), operands[1]
    return Tensor.of(dest.sizes, lambda at: m.select(unfit & earlier, dest.at(at), spoiled.at(at)))


def _spoiled(value: Any, unfit: Term) -> Any:
    if isinstance(value, list):
        return [_spoiled(each, unfit) for each in value]
    if isinstance(value, Tensor):
        return Tensor.of(value.sizes, lambda index: _spoiled(value.at(index), unfit))
    return tuple(lane._replace(poison=lane.poison | unfit) for lane in value)
