"""The op of the target at which a wrong lane arose."""

from typing import Any

from verify.ir.program import Operation
from verify.refinement.pair import Runs
from verify.refinement.questions import SameLane
from verify.semantics.interpreter import Run
from verify.terms.numpy_backend import Assignment, values_at
from verify.terms.term import TRUE, Term, variables, walk


def cause(question: SameLane, runs: Runs, inputs: Assignment) -> tuple[str, Operation | None]:
    """The kind of difference, and its origin."""
    target, lane = runs.target, question.target
    result = runs.results[question.result]
    ops = _feeding(target, result.positions)
    bits, poison = values_at([lane.bits, lane.poison], inputs)
    if poison:
        return "poison", _poisoner(lane.poison, target, ops, inputs)
    undefined = target.machine.record.undefined_from
    for x in filter(undefined.__contains__, variables(lane.bits)):
        others = (inputs | {x: other % (1 << x.width)} for other in (0, 1, -1))
        if any(values_at([lane.bits], each) != [bits] for each in others):
            return "an undefined value", undefined[x]
    carried = [x for n in result.positions for x in _bits(target.results[n])]
    term = carried[question.lane] if len(carried) == len(result.target) else lane.bits
    return "value", _maker(term, runs, ops)


def _feeding(run: Run, positions: range) -> list[Operation]:
    """The ops that some results depend on, last first, and then those of callees."""
    needed = {run.function.returned[number] for number in positions}
    ops = []
    for op in reversed(list(run.function.walk())):
        if not needed.isdisjoint(op.results):
            needed.update(op.operands)
            ops.append(op)
    return ops + [op for call in reversed(run.calls) for op in reversed(list(call.function.walk()))]


def _poisoner(
    poison: Term, target: Run, ops: list[Operation], inputs: Assignment
) -> Operation | None:
    terms = walk([poison])
    holds = dict(zip(terms, values_at(terms, inputs), strict=True))

    def reasons(term: Term) -> list[Term]:
        if term.op == "ite":
            return [term.args[1 if holds[term.args[0]] else 2]]
        return [arg for arg in term.args if holds[arg]] if term.op in ("or", "and") else []

    responsible, feeding = set(walk([poison], reasons)), set(ops)
    events = [e for e in target.machine.record.origins if e.what == "poison" and e.op in feeding]
    likeliest = sorted(
        events, key=lambda e: (e.condition not in responsible, e.condition is not TRUE)
    )
    return likeliest[0].op if likeliest else None


def _maker(bits: Term, runs: Runs, ops: list[Operation]) -> Operation | None:
    """The op that computed the lane. If the source has that value too, the last that moved it."""
    values = {
        x: held for run in (*runs.target.calls, runs.target) for x, held in run.values.items()
    }
    ops = [op for op in ops if op.dialect != "builtin" and not op.callee]
    holders = [op for op in ops if any(bits in _bits(values[x]) for x in op.results)]
    shared = (held for run in (runs.source, *runs.source.calls) for held in run.values.values())
    if bits.args and not any(bits in _bits(held) for held in shared):
        holders.sort(key=lambda op: any(bits in _bits(values[x]) for x in op.operands))
    return next(iter(holders or ops), None)


def _bits(value: Any) -> list[Term]:
    return [lane.bits for lane in value] if isinstance(value, tuple) else []
