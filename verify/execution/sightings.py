"""What two real runs left in the places where a witness says that they may differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from verify.execution.confirm_run import Execution
from verify.execution.real_values import Shown, Sized, to_row
from verify.ir.errors import Unsupported
from verify.ir.types import MemRefType, TensorType, Type, lane_types
from verify.refinement.questions import compare_values
from verify.refinement.showing import show, show_lanes
from verify.refinement.signature import Link, link
from verify.semantics.recasts import is_reference
from verify.tools.jobs import FREED, OVERRUN, is_sized

Witness = dict[str, Any]

_ENDS = {0: "an intact buffer", FREED: "a freed buffer", OVERRUN: "a write past its end"}


class Sighting(NamedTuple):
    """`expected` is what the witness has for the source. `place` starts a sentence."""

    place: str
    type: Type | None
    expected: str
    source: str
    target: str


def sightings(witness: Witness, source: Execution, target: Execution) -> Iterator[Sighting]:
    """The witness's own place. Undefined behaviour may show in any that the source defines."""
    anywhere = witness["kind"] == "undefined behaviour"
    types = source.placed.function.result_types, target.placed.function.result_types
    for number, relation in enumerate(link(*types, "results")):
        if anywhere or (witness.get("result") == number and witness["kind"] != "identity"):
            yield from _in_result(witness, number, relation, source, target)
    for shown, *sides in zip(
        witness.get("buffers", ()), source.buffers, target.buffers, strict=True
    ):
        name, type = shown["name"], sides[0].scalar
        if not anywhere and witness.get("buffer") != name:
            continue
        if witness["kind"] == "lifetime" or any(side.end for side in sides):
            ends = (FREED if "source" in shown["freed"] else 0, *(side.end for side in sides))
            yield Sighting(f"for {name}, ", None, *(_ENDS[end] for end in ends))
            continue
        for cell in shown["cells"]:
            at = cell["position"]
            if "hex" in cell["source"] and witness.get("position", at) == at:
                place = f"{name}{cell['index']}" if "index" in cell else f"cell {at} of {name}"
                values = (show(side.cell(at), type.width, type)["value"] for side in sides)
                yield Sighting(f"in {place}, ", type, cell["source"]["value"], *values)


def _in_result(
    witness: Witness, number: int, relation: Link, source: Execution, target: Execution
) -> Iterator[Sighting]:
    shown, ours = witness["source"][number], source.results[number]
    carrying = target.results[relation.positions]
    if is_reference(relation.type) or relation.by_index or is_sized(relation.type):
        sides = _sized(ours, relation.type), _sized(carrying[0], relation.carriers[0])
        if sides[0].sizes != sides[1].sizes or witness["kind"] == "size":
            sizes = (str(side.sizes) for side in sides)
            expected = str(shown.get("sizes", sides[0].sizes))
            yield Sighting(f"as the sizes of result {number}, ", None, expected, *sizes)
            return
        pairs = _elements(shown, relation, sides, source)
    else:
        result = compare_values(source.machine, target.machine, ours, carrying, relation)
        lanes = zip(result.scalars, result.source, result.target, strict=True)
        pairs = [(type, show_lanes([a, b], [type, type], {})) for type, a, b in lanes]
    for lane, (type, values) in enumerate(pairs):
        listed = shown["lanes"][lane] if lane < len(shown["lanes"]) else {}
        if witness.get("lane") == lane or ("lane" not in witness and "hex" in listed):
            expected = witness.get("expected", listed)["value"]
            yield Sighting("", type, expected, *(value["value"] for value in values))


def _sized(value: Any, type: Type) -> Sized:
    if isinstance(value, Sized):
        return value
    if not isinstance(type, TensorType):
        raise Unsupported(f"a result of the type {type}")
    return Sized(list(type.shape), to_row(value, type))


def _elements(
    shown: Shown, relation: Link, sides: tuple[Sized, Sized], source: Execution
) -> list[tuple[Type, list[dict[str, str]]]]:
    """The lanes of the element that the witness shows, or of all if it names none."""
    ours, theirs = relation.type, relation.carriers[0]
    assert isinstance(ours, TensorType | MemRefType) and isinstance(theirs, TensorType | MemRefType)
    if ours.element != theirs.element:
        raise Unsupported(f"{theirs} for {ours}")
    scalars, index = lane_types(ours.element), tuple(shown.get("index", ()))
    if not all(at < size for at, size in zip(index, sides[0].sizes, strict=False)):
        return []
    grids = (np.array(x.bits, object).reshape(*x.sizes, len(scalars)) for x in sides)
    pairs = []
    for lane, both in enumerate(zip(*(grid[index].ravel() for grid in grids), strict=True)):
        type = scalars[lane % len(scalars)]
        pairs.append((type, [show(bits, source.machine.width(type), type) for bits in both]))
    return pairs
