"""Running a witness for real, so that a finding does not rest on our model alone."""

import math
from collections.abc import Sequence
from typing import Any

from verify.dialects.vector.scalable import at_vscale
from verify.execution.confirm_run import Execution, NotRun, constant_lanes
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import FloatType, Type
from verify.refinement.observed import compare
from verify.refinement.questions import Compared
from verify.refinement.showing import show_lanes
from verify.refinement.signature import link
from verify.refinement.tolerance import TOLERANCE
from verify.semantics import carriers
from verify.semantics.definition import OpDef
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine, Setup
from verify.tools.jobs import lanes_of
from verify.tools.runner import running as runner
from verify.tools.vulkan import running as vulkan

Witness = dict[str, Any]


def require_oracles() -> None:
    """Raises `ToolError`, with the install line, when something is missing."""
    runner.require_runner()
    vulkan.require_device()


def confirm(
    source: Placed, target: Placed, witness: Witness, table: OpTable[OpDef]
) -> dict[str, str]:
    """A finding's `confirmation`: its `status`, and a sentence of `detail`."""
    if not witness.get("index_width"):
        return _status("not run", "only a refutation has a witness to run")
    if "buffers" in witness:
        return _status("not run", "a witness with buffers cannot be run")
    if scale := witness.get("vscale"):
        source, target = at_vscale(source, scale, table), at_vscale(target, scale, table)
    ours = Execution(source, _machine(witness), table, is_source=True)
    theirs = Execution(target, _machine(witness), table)
    side = "source"
    try:
        lanes_of([*source.function.result_types, *(x.type for x in source.function.arguments)])
        given = _source_arguments(ours, witness)
        source_run = ours.run([lane for argument in given for lane in argument])
        side = "target"
        target_run = theirs.run(_target_arguments(theirs, source, given, witness))
    except NotRun as reason:
        if side == "target" and str(reason) == runner.TRAPPED:
            return _status("confirmed", f"the source returns, but the target does not: {reason}")
        return _status("not run", f"the {side} was not run: {reason}")
    except (Unsupported, IllTyped) as reason:
        return _status("not run", f"the {side} was not run, as it has {reason}")
    links = link(source.function.result_types, target.function.result_types, "results")
    results = compare(source_run, target_run, links)
    judged = [_judge(results, place, witness, ours, theirs) for place in _places(witness)]
    confirmed = (each for each in judged if each["status"] == "confirmed")
    return next(confirmed, judged[0] if judged else _status("not confirmed", "no lane is defined"))


def _status(status: str, detail: str) -> dict[str, str]:
    return {"status": status, "detail": detail}


def _machine(witness: Witness) -> Machine:
    """It serves only to move bits between carriers."""
    extension = "zero" if witness.get("extension") == "zero" else "sign"
    return Machine(
        Setup(witness["index_width"], frozenset({"clean-arguments"}), extension=extension)
    )


def _source_arguments(source: Execution, witness: Witness) -> list[Lanes]:
    arguments = []
    for value, shown in zip(source.placed.function.arguments, witness["inputs"], strict=True):
        if "sizes" in shown:  # The witness has only the elements that are read.
            raise Unsupported(f"a value of the type {value.type}")
        bits = [int(lane["hex"], 16) for lane in shown["lanes"]]
        arguments.append(constant_lanes(source.machine, bits, [value.type]))
    return arguments


def _target_arguments(
    target: Execution, source: Placed, given: Sequence[Lanes], witness: Witness
) -> Lanes:
    """The witness has the bits in each carrier, except for a tensor."""
    m = target.machine
    ours, theirs = ([x.type for x in side.function.arguments] for side in (source, target.placed))
    lanes: Lanes = ()
    for argument, relation in zip(given, link(ours, theirs, "arguments"), strict=True):
        recorded = witness["target_arguments"][relation.positions]
        if None in recorded:
            m.record.arguments.update(lane.bits for lane in argument)
            lanes += carriers.carry(m, argument, *relation.scalar_types())
        else:
            bits = [int(lane, 16) for carrier in recorded for lane in carrier]
            lanes += constant_lanes(m, bits, relation.carriers)
    return lanes


def _places(witness: Witness) -> list[tuple[int, int]]:
    """The witness's lane. Undefined behaviour may show in any lane that the source defines."""
    if "lane" in witness:
        return [(witness["result"], witness["lane"])]
    return [
        (result, lane)
        for result, shown in enumerate(witness["source"])
        for lane, value in enumerate(shown["lanes"])
        if "hex" in value
    ]


def _judge(
    results: Sequence[Compared],
    place: tuple[int, int],
    witness: Witness,
    source: Execution,
    target: Execution,
) -> dict[str, str]:
    number, lane = place
    result = results[number]
    type = result.scalars[lane]
    pair = show_lanes([result.source[lane], result.target[lane]], [type, type], {})
    ours, theirs = (shown["value"] for shown in pair)
    expected = (witness.get("expected") or witness["source"][number]["lanes"][lane])["value"]
    predicted = witness.get("actual", {}).get("value")
    said = f"the source gives {ours}{source.where} and the target {theirs}{target.where}"
    if not _near(ours, expected, type):
        return _status("not confirmed", f"{said}, but the witness has {expected} for the source")
    if ours == theirs:
        if witness["kind"] == "value":
            return _status("not confirmed", f"{said}, where the witness has {predicted}")
        return _status("not confirmed", f"{said}: {witness['kind']} need not show in a run")
    if _near(ours, theirs, type) and (ours, theirs) != (expected, predicted):
        return _status("not confirmed", f"{said}, which rounding may explain")
    return _status("confirmed", said)


def _near(a: str, b: str, type: Type) -> bool:
    if a == b or not isinstance(type, FloatType) or b in ("poison", "undefined"):
        return a == b
    return math.isclose(float(a), float(b), rel_tol=TOLERANCE[type], abs_tol=TOLERANCE[type])
