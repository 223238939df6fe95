"""A counterexample, replayed by numpy and put into words."""

from collections.abc import Sequence
from typing import Any

from verify.ir.program import Operation
from verify.ir.text.syntax import OpTable
from verify.ir.types import TensorType, lane_types
from verify.refinement import buffer_witness
from verify.refinement.origin import cause
from verify.refinement.questions import Compared, Defined, SameLane
from verify.refinement.runs import Runs
from verify.refinement.search import Counterexample
from verify.refinement.showing import MAX_SHOWN, show_lanes, spell_op
from verify.refinement.signature import Argument
from verify.semantics.definition import OpDef
from verify.semantics.interpreter import Run
from verify.semantics.lanes import Lane
from verify.semantics.launch import ALONG_AXES, SIZE_OF, Invocation
from verify.terms.numpy_backend import Assignment, values_at
from verify.terms.term import variables

LOOPS = (".for", ".while", ".parallel", ".forall")
"""How the name of a loop ends."""


def describe(found: Counterexample, runs: Runs, table: OpTable[OpDef]) -> dict[str, Any]:
    """The `witness` of the JSON output; docs/formats.md lists its fields."""
    question, inputs = found.question, found.inputs
    source, target, arguments = runs.source, runs.target, runs.arguments
    results = runs.results[: len(source.results)]
    names = [f"%{value.name or number}" for number, value in enumerate(source.function.arguments)]
    witness: dict[str, Any] = {
        "inputs": [_input(*each, runs, inputs) for each in zip(names, arguments, strict=True)],
        "source": [_result(each, 0, inputs) for each in results],
        "target": [_result(each, 1, inputs) for each in results],
        "index_width": source.machine.setup.index_width,
        "extension": target.machine.setup.extension,
        "target_arguments": _target_arguments(target, inputs),
    }
    if invocation := source.machine.invocation:
        witness["invocation"] = _invocation(invocation, target.machine.invocation, inputs)
    if idle := _idle_loops(source, inputs):
        witness["idle_loops"] = idle
    if isinstance(question, Defined):
        culprit: Operation | None = question.event.op
        summary = f"the target has undefined behaviour: {question.event.what}"
        witness |= {"kind": "undefined behaviour", "target": []}
        witness |= {"trips": list(question.event.trips)} if question.event.trips else {}
    elif question.result >= len(results):
        assert isinstance(question, SameLane)
        return witness | buffer_witness.difference(question, runs, inputs, table)
    elif isinstance(question, SameLane):
        result = results[question.result]
        type = result.scalars[question.lane]
        ours, theirs = show_lanes([question.source, question.target], [type, type], inputs)
        kind, culprit = cause(question, runs, inputs)
        if kind == "an undefined value":
            theirs = {"value": "undefined"}
        place = f"lane {question.lane} of " if len(result.scalars) > 1 else ""
        place += f"result {question.result}" if len(results) > 1 else "the result"
        summary = f"{place} is {theirs['value']} in the target, but {ours['value']} in the source"
        witness |= {"kind": kind.removeprefix("an "), "result": question.result}
        witness |= {"lane": question.lane, "expected": ours, "actual": theirs}
        witness["moves"] = _moves(result, names, arguments)
    else:
        culprit, summary = None, f"result {question.result} has other sizes in the target"
        witness |= {"kind": "size", "result": question.result}
    if runs.buffers:
        witness["buffers"] = buffer_witness.buffers(
            runs, inputs, ends=not isinstance(question, Defined)
        )
    return witness | {"summary": summary, "origin": spell_op(culprit, target, table)}


def _idle_loops(run: Run, inputs: Assignment) -> list[str]:
    """The loops that are reached and never make a trip. A loop's body is its last region."""
    ends = {
        op.regions[-1].blocks[-1].ops[-1]: op
        for op in run.function.walk()
        if op.regions and op.name.endswith(LOOPS) and op.regions[-1].blocks
    }
    watched = {*ends, *ends.values()}
    steps = [step for step in run.steps if step.op in watched] if ends else []
    reached = values_at([step.reached for step in steps], inputs) if steps else []
    ran = {step.op for step, holds in zip(steps, reached, strict=True) if holds}
    return [loop.name for end, loop in ends.items() if loop in ran and end not in ran]


def _invocation(ours: Invocation, theirs: Invocation | None, inputs: Assignment) -> dict[str, Any]:
    """Where all threads or all workgroups ran, their id is left out."""
    all_ran = {"thread_id": ours.thread, "block_id": ours.block}
    shown: dict[str, Any] = {
        name: values_at([ours.peek(name, axis) for axis in range(3)], inputs)
        for name in ALONG_AXES
        if not all_ran.get(name)
    }
    asked = {name for name, _ in ours.asked | (theirs.asked if theirs else set())}
    for pair in list(SIZE_OF.items())[2:]:
        if asked.intersection(pair):
            shown |= zip(pair, values_at(list(map(ours.peek, pair)), inputs), strict=True)
    return shown


def _input(name: str, argument: Argument, runs: Runs, inputs: Assignment) -> dict[str, Any]:
    type = argument.type
    shown: dict[str, Any] = {"name": name, "type": str(type)}
    if argument.reference:
        return shown | buffer_witness.reference(argument.reference, runs, inputs)
    if not argument.elements:
        return shown | {"lanes": show_lanes(argument.lanes, lane_types(type), inputs)}
    assert isinstance(type, TensorType)
    sizes = values_at(argument.sizes, inputs)
    elements = {}
    # An element that is not shown is zero, so those that are not come first.
    reads = sorted(argument.reads.items(), key=lambda x: not any(inputs.get(y.bits) for y in x[1]))
    for index, lanes in reads[:MAX_SHOWN]:
        place = tuple(values_at(index, inputs))
        if all(coordinate < size for coordinate, size in zip(place, sizes, strict=True)):
            elements[place] = show_lanes(lanes, lane_types(type.element), inputs)
    read = [{"index": list(index), "lanes": lanes} for index, lanes in sorted(elements.items())]
    return shown | {"lanes": [], "sizes": sizes, "elements": read}


def _result(result: Compared, side: int, inputs: Assignment) -> dict[str, Any]:
    lanes = (result.source, result.target)[side][:MAX_SHOWN]
    shown = {"type": str(result.type), "lanes": show_lanes(lanes, result.scalars, inputs)}
    if result.sizes:
        sizes = values_at(result.sizes[side], inputs)
        return shown | {"sizes": sizes, "index": values_at(result.index, inputs)}
    return shown


def _target_arguments(target: Run, inputs: Assignment) -> list[list[str] | None]:
    """The bits in the target's carriers. None stands for a tensor or a buffer."""
    values = (target.values[argument] for argument in target.function.arguments)
    return [
        [hex(bits) for bits in values_at([lane.bits for lane in value], inputs)]
        if isinstance(value, tuple)
        else None
        for value in values
    ]


def _moves(result: Compared, names: list[str], arguments: Sequence[Argument]) -> dict[str, Any]:
    """For each lane on each side, the lanes of arguments that it depends on."""
    labels = {
        lane.bits: f"{name}[{number}]" if len(argument.lanes) > 1 else name
        for name, argument in zip(names, arguments, strict=True)
        for number, lane in enumerate(argument.lanes)
    }

    def origins(lanes: Sequence[Lane]) -> list[list[str]]:
        used = (variables(lane.bits) for lane in lanes[:MAX_SHOWN])
        return [sorted(labels[term] for term in terms if term in labels) for terms in used]

    return {"source": origins(result.source), "target": origins(result.target)}
