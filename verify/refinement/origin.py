"""The op of the target at which a wrong lane arose."""

from collections.abc import Iterable
from typing import Any

from verify.ir.program import Operation
from verify.refinement.questions import SameLane
from verify.refinement.runs import Runs
from verify.semantics.interpreter import Executed, Run
from verify.terms.numpy_backend import Assignment, values_at
from verify.terms.term import TRUE, Term, variables, walk


def cause(question: SameLane, runs: Runs, inputs: Assignment) -> tuple[str, Operation | None]:
    """The kind of difference, and its origin."""
    target, lane = runs.target, question.target
    result = runs.results[question.result]
    steps = _feeding(target, result.positions, inputs)
    bits, poison = values_at([lane.bits, lane.poison], inputs)
    if poison:
        return "poison", _poisoner(lane.poison, target, {step.op for step in steps}, inputs)
    undefined = target.machine.record.undefined_from
    for x in filter(undefined.__contains__, variables(lane.bits)):
        others = (inputs | {x: other % (1 << x.width)} for other in (0, 1, -1))
        if any(values_at([lane.bits], each) != [bits] for each in others):
            return "an undefined value", undefined[x]
    carried = _bits(target.results[n] for n in result.positions)
    term = carried[question.lane] if len(carried) == len(result.target) else lane.bits
    return "value", _maker(term, runs, steps, inputs)


def _feeding(run: Run, positions: range, inputs: Assignment) -> list[Executed]:
    """The steps that some results may depend on, last first, and then those of callees."""
    reached = values_at([step.reached for step in run.steps], inputs)
    steps = [step for step, ran in zip(run.steps, reached, strict=True) if ran][::-1]
    own = list(run.function.walk())
    if not positions or any(op.regions or op.successors for op in own):
        return steps
    needed, unused = {run.function.returned[number] for number in positions}, set()
    for op in reversed(own):
        if needed.isdisjoint(op.results):
            unused.add(op)
        else:
            needed.update(op.operands)
    in_function = set(own)
    return sorted((x for x in steps if x.op not in unused), key=lambda x: x.op not in in_function)


def _poisoner(
    poison: Term, target: Run, feeding: set[Operation], inputs: Assignment
) -> Operation | None:
    terms = walk([poison])
    holds = dict(zip(terms, values_at(terms, inputs), strict=True))

    def reasons(term: Term) -> list[Term]:
        if term.op == "ite":
            return [term.args[1 if holds[term.args[0]] else 2]]
        return [arg for arg in term.args if holds[arg]] if term.op in ("or", "and") else []

    responsible = set(walk([poison], reasons))
    events = [e for e in target.machine.record.origins if e.what == "poison" and e.op in feeding]
    likeliest = sorted(
        events, key=lambda e: (e.condition not in responsible, e.condition is not TRUE)
    )
    return likeliest[0].op if likeliest else None


def _maker(bits: Term, runs: Runs, steps: list[Executed], inputs: Assignment) -> Operation | None:
    """The op that computed the lane. If the source has that value too, the last that moved it."""
    steps = [x for x in steps if x.results and x.op.dialect != "builtin" and not x.op.callee]
    plain = [step for step in steps if not step.op.regions]
    made = {term for step in plain for term in _bits(step.results)}
    while bits.op == "ite" and bits not in made:  # Paths meet here, so follow the one taken.
        bits = bits.args[1 if values_at(bits.args[:1], inputs)[0] else 2]
    holders = [step for step in plain if bits in _bits(step.results)]
    if bits.args and not any(bits in _bits(step.results) for step in runs.source.steps):
        holders.sort(key=lambda step: bits in _bits(step.operands))
    return next((step.op for step in holders or steps), None)


def _bits(values: Iterable[Any]) -> list[Term]:
    return [lane.bits for value in values if isinstance(value, tuple) for lane in value]
