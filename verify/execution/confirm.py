"""Running a witness for real, so that a finding does not rest on our model alone."""

import math
from collections.abc import Iterator
from typing import Any

from verify.dialects.vector.fixed_length import at_vscale
from verify.execution.confirm_run import THROUGH_LLVM, Execution, NotRun
from verify.execution.given_invocation import GivenInvocation
from verify.execution.real_values import (
    RealBuffer,
    Sized,
    bits_of,
    constant_lanes,
    from_row,
    tensor_in,
)
from verify.execution.sightings import Sighting, Witness, sightings
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import FloatType, TensorType, Type
from verify.notices import warn
from verify.refinement import references
from verify.refinement.interface import delivery
from verify.refinement.signature import Link, link
from verify.refinement.tolerance import TOLERANCE
from verify.semantics import carriers
from verify.semantics.definition import OpDef
from verify.semantics.launch import ALONG_AXES, Launch
from verify.semantics.loops import ENDLESS
from verify.semantics.machine import Machine, Setup
from verify.semantics.recasts import is_reference
from verify.tools.jobs import is_sized
from verify.tools.process import ToolError
from verify.tools.runner import running as runner

_ANY_ONE = dict.fromkeys(ALONG_AXES)


def require_oracles() -> None:
    """Raises `ToolError`, with the install line. Vulkan is looked for once SPIR-V is to run."""
    runner.require_runner()


def confirm(
    source: Placed, target: Placed, witness: Witness, table: OpTable[OpDef]
) -> dict[str, str]:
    """A finding's `confirmation`: its `status`, and a sentence of `detail`."""
    if witness.get("kind") == "launch":
        return _status("not run", "the two launches differ as they are written")
    if not witness.get("invocation", _ANY_ONE).keys() >= _ANY_ONE.keys():
        return _status("not run", "the witness is of many invocations, and only one can be run")
    if not witness.get("index_width"):
        return _status("not run", "only a refutation has a witness to run")
    if scale := witness.get("vscale"):
        source, target = at_vscale(source, scale, table), at_vscale(target, scale, table)
    side = "source"
    try:
        ours = Execution(source, _machine(witness), table, _buffers(witness), is_source=True)
        ours.run(list(_source_arguments(ours, source, witness)))
        side, endless = "target", ENDLESS in witness["summary"]
        theirs = Execution(target, _machine(witness), table, _buffers(witness), may_not_end=endless)
        theirs.run(_target_arguments(theirs, source, witness))
        judged = [_judge(each, witness, ours, theirs) for each in sightings(witness, ours, theirs)]
    except NotRun as reason:
        if side == "target" and runner.is_stop(str(reason)) and witness["kind"] != "value":
            return _status("confirmed", f"the source returns, but the target does not: {reason}")
        return _status("not run", f"the {side} was not run: {reason}")
    except ToolError as missing:
        warn(f"--confirm cannot run SPIR-V: {missing}")
        return _status("not run", f"the {side} was not run: {missing}")
    except (Unsupported, IllTyped) as reason:
        return _status("not run", f"the {side} was not run, as it has {reason}")
    unseen = f"both sides return, and {witness['kind']} need not show in a run"
    confirmed = (each for each in judged if each["status"] == "confirmed")
    return next(confirmed, judged[0] if judged else _status("not confirmed", unseen))


def _status(status: str, detail: str) -> dict[str, str]:
    return {"status": status, "detail": detail}


def _machine(witness: Witness) -> Machine:
    """It serves only to hand inputs in, and to move bits between carriers."""
    extension = "zero" if witness.get("extension") == "zero" else "sign"
    setup = Setup(witness["index_width"], frozenset({"clean-arguments"}), extension=extension)
    shown = witness.get("invocation")
    return Machine(setup, invocation=GivenInvocation(Launch(), shown=shown) if shown else None)


def _buffers(witness: Witness) -> list[RealBuffer]:
    return [RealBuffer(shown, witness["index_width"]) for shown in witness.get("buffers", ())]


def _source_arguments(run: Execution, source: Placed, witness: Witness) -> Iterator[Any]:
    """In the memory of that run."""
    m, named = run.machine, {buffer.name: buffer for buffer in run.buffers}
    for value, shown in zip(source.function.arguments, witness["inputs"], strict=True):
        type = value.type
        if is_reference(type):
            yield named[shown["buffer"]].argument(m, shown, type)
            continue
        bits = list(map(bits_of, shown["lanes"]))
        if isinstance(type, TensorType) and "sizes" in shown:
            sizes, bits = tensor_in(shown, type)
            bits = sizes + bits if is_sized(type) else bits
        elif isinstance(type, TensorType) and is_sized(type):
            bits = [*type.shape, *bits]
        yield from from_row(m, bits, [type])


def _target_arguments(run: Execution, source: Placed, witness: Witness) -> list[Any]:
    """A kernel may take them in another order, or from its bindings."""
    m, given = run.machine, _source_arguments(run, source, witness)
    m.op = run.placed.function.body.entry.ops[-1]
    ours, theirs = ([x.type for x in side.function.arguments] for side in (source, run.placed))
    bound = delivery(source.function, run.placed) if m.invocation else None
    recorded = [None] * len(ours) if bound else witness["target_arguments"]
    values: list[Any] = []
    links = link(ours, bound.carriers if bound else theirs, "arguments")
    for value, relation in zip(given, links, strict=True):
        if is_reference(relation.type):
            values.append(references.passed(m, value, relation.type, relation.carriers[0]))
        elif not isinstance(value, Sized) and not any(map(is_sized, relation.carriers)):
            values += _carried(m, value, relation, recorded)
        elif relation.carriers == (relation.type,):
            values.append(value)
        else:
            raise Unsupported(f"{relation.carriers[0]} for {relation.type}")
    return bound.deliver(m, values) if bound else values


def _carried(m: Machine, value: Any, relation: Link, recorded: list[Any]) -> list[Any]:
    """The witness has the bits in each carrier, except for a tensor."""
    lanes = carriers.flatten(value, relation.type)
    if None in recorded[relation.positions]:
        m.record.arguments.update(lane.bits for lane in lanes)
        lanes = carriers.carry(m, lanes, *relation.scalar_types())
    else:
        bits = [int(lane, 16) for carrier in recorded[relation.positions] for lane in carrier]
        lanes = constant_lanes(m, bits, relation.carriers)
    m.record.arguments.update(lane.bits for lane in lanes)
    return carriers.unflatten(m, lanes, relation.carriers)


def _judge(
    seen: Sighting, witness: Witness, source: Execution, target: Execution
) -> dict[str, str]:
    place, type, expected, ours, theirs = seen
    predicted = witness.get("actual", {}).get("value")
    said = f"{place}the source gives {ours}{source.where} and the target {theirs}{target.where}"
    if not _near(ours, expected, type):
        return _status("not confirmed", f"{said}, but the witness has {expected} for the source")
    if witness["kind"] == "value":
        # That conversion has faults of its own, so it counts only where it agrees with the model.
        is_doubtful = THROUGH_LLVM in target.oracles and not _near(theirs, predicted, type)
        if ours == theirs or is_doubtful:
            return _status("not confirmed", f"{said}, where the witness has {predicted}")
    if ours == theirs:
        return _status("not confirmed", f"{said}: {witness['kind']} need not show in a run")
    if _near(ours, theirs, type) and (ours, theirs) != (expected, predicted):
        return _status("not confirmed", f"{said}, which rounding may explain")
    return _status("confirmed", said)


def _near(a: str, b: str, type: Type | None) -> bool:
    if a == b or not isinstance(type, FloatType) or b in ("poison", "undefined"):
        return a == b
    return math.isclose(float(a), float(b), rel_tol=TOLERANCE[type], abs_tol=TOLERANCE[type])
