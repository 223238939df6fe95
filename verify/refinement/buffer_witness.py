"""A witness's buffers before and after, and the stores that made them differ."""

from collections.abc import Sequence
from typing import Any

from verify.ir.attributes import to_signed
from verify.ir.text.syntax import OpTable
from verify.ir.types import I1, I8, MemRefType
from verify.refinement.origin import cause
from verify.refinement.questions import SameLane
from verify.refinement.runs import Runs
from verify.refinement.showing import MAX_SHOWN, show_lanes, spell_op
from verify.refinement.watched import Cells, Identity, Liveness, Watched
from verify.semantics import storage, writes
from verify.semantics.budget import Budget
from verify.semantics.definition import OpDef
from verify.semantics.exact import Exact
from verify.semantics.interpreter import Run
from verify.semantics.lanes import Lane
from verify.semantics.recasts import Reference
from verify.semantics.views import View, row_major
from verify.semantics.writes import CellNumber, Layer
from verify.terms.numpy_backend import Assignment, values_at

_ALL_SHOWN = 64  # A buffer with more cells shows only those that were read or written.


def _numbers(values: Sequence[Exact], inputs: Assignment) -> list[int]:
    return [to_signed(x, 64) for x in values_at([value.bits(64) for value in values], inputs)]


def _length(buffer: Watched, unit: int, inputs: Assignment) -> int:
    return values_at([buffer.allocation.size.bits(128)], inputs)[0] // unit


def reference(value: Reference, runs: Runs, inputs: Assignment) -> dict[str, Any]:
    """An argument's layout, and the name of the buffer that it is in."""
    chosen = values_at([value.buffer.is_(each.allocation) for each in runs.buffers], inputs)
    shown: dict[str, Any] = {"lanes": [], "buffer": runs.buffers[chosen.index(1)].name}
    if isinstance(value, View):
        offset, *strides = _numbers([value.offset, *value.strides], inputs)
        shown |= {"sizes": values_at(value.sizes, inputs), "strides": strides, "offset": offset}
    return shown


def buffers(
    runs: Runs, inputs: Assignment, *, ends: bool = True, wrong: tuple[str, int] = ("", 0)
) -> list[dict[str, Any]]:
    """Unless the target `ends`, it has no final contents."""
    sides = {"source": runs.source} | ({"target": runs.target} if ends else {})
    return [_buffer(each, sides, runs, inputs, wrong) for each in runs.buffers]


def _buffer(
    buffer: Watched, sides: dict[str, Run], runs: Runs, inputs: Assignment, wrong: tuple[str, int]
) -> dict[str, Any]:
    unit = storage.size_of(runs.source.machine, buffer.scalar)
    length = _length(buffer, unit, inputs)
    touched = [wrong[1]] * (wrong[0] == buffer.name) + _touched(buffer, unit, runs, inputs)
    inside = [x for x in dict.fromkeys(touched) if x < length][:MAX_SHOWN]
    positions = range(length) if length <= _ALL_SHOWN else sorted(inside)
    layout = _layout(buffer, unit, runs, inputs)
    cells: list[dict[str, Any]] = [{"position": x, **_place(x, *layout)} for x in positions]
    states = {"before": (buffer.allocation, None)} | {
        side: (buffer.of(run.machine), run.machine.state.memory[buffer.of(run.machine)].log)
        for side, run in sides.items()
    }
    for key, (allocation, log) in states.items():
        lanes = [allocation.read(log, Exact(x * unit), unit, Budget()) for x in positions]
        for cell, shown in zip(cells, _shown(buffer, lanes, inputs), strict=True):
            cell[key] = shown
    lives = (run.machine.state.memory[buffer.of(run.machine)].live for run in sides.values())
    freed = [
        side for side, live in zip(sides, values_at(list(lives), inputs), strict=True) if not live
    ]
    described = {"name": buffer.name, "type": str(buffer.type), "scalar": str(buffer.scalar)}
    return described | {"length": length, "cells": cells, "freed": freed}


def _shown(buffer: Watched, lanes: Sequence[Lane], inputs: Assignment) -> list[dict[str, str]]:
    """A boolean is shown as its byte, which a target may have set to anything."""
    return show_lanes(lanes, [I8 if buffer.scalar == I1 else buffer.scalar] * len(lanes), inputs)


def _touched(buffer: Watched, unit: int, runs: Runs, inputs: Assignment) -> list[int]:
    """A cell that is not shown was zero before, so those that were not come first."""
    allocation, initial = buffer.allocation, buffer.allocation.initial
    assert initial
    read = sorted(initial.read, key=lambda cell: not inputs.get(initial.read[cell].bits, 1))
    starts = [Exact.unsigned(cell.number) * initial.unit for cell in read]
    addresses = [x for start in starts for x in allocation.cells(start, initial.unit, unit)]
    for m in (runs.source.machine, runs.target.machine):
        for layer in writes.layers(m.state.memory[buffer.of(m)].log):
            for write in layer.writes.values() if isinstance(layer, Layer) else ():
                addresses += allocation.cells(write.address, layer.unit, unit)
    return values_at([CellNumber.at(x, unit, allocation.span).number for x in addresses], inputs)


def _layout(
    buffer: Watched, unit: int, runs: Runs, inputs: Assignment
) -> tuple[int, int, list[tuple[int, int]]]:
    """The cells of an element, the offset, and each axis's size and stride."""
    m, type = runs.source.machine, buffer.type
    if not isinstance(type, MemRefType):
        return 1, 0, [(_length(buffer, unit, inputs), 1)]
    views = (x.own for x in runs.arguments if isinstance(x.own, View))
    view = next((x for x in views if x.buffer.options[0][1] is buffer.allocation), None)
    sizes = view.sizes if view else tuple(map(m.index, type.shape))
    places = [view.offset, *view.strides] if view else [Exact(), *row_major(sizes)]
    offset, *strides = _numbers(places, inputs)
    axes = list(zip(values_at(sizes, inputs), strides, strict=True))
    return storage.size_of(m, type.element) // unit, offset, axes


def _place(position: int, lanes: int, offset: int, axes: list[tuple[int, int]]) -> dict[str, Any]:
    """The index of the element that a cell belongs to. A gap between strides has none."""
    element, lane = divmod(position, lanes)
    lowest = offset + sum((size - 1) * stride for size, stride in axes if stride < 0)
    rest, index = element - lowest, [0] * len(axes)
    for axis, (size, stride) in sorted(enumerate(axes), key=lambda each: -abs(each[1][1])):
        if stride and size > 1:
            steps, rest = divmod(rest, abs(stride))
            index[axis] = steps if stride > 0 else size - 1 - steps
    if rest or not all(0 <= i < size for i, (size, _) in zip(index, axes, strict=True)):
        return {}
    return {"index": index} | ({"lane": lane} if lanes > 1 else {})


def difference(
    question: SameLane, runs: Runs, inputs: Assignment, table: OpTable[OpDef]
) -> dict[str, Any]:
    """The fields of a witness whose difference is in memory."""
    about = runs.results[question.result].about
    if isinstance(about, Cells):
        return _wrong_cell(question, about, runs, inputs, table)
    shown = {"origin": "", "buffers": buffers(runs, inputs)}
    if isinstance(about, Liveness):
        [kept] = values_at([question.source.bits], inputs)
        name, sides = about.buffer.name, ("source", "target")
        summary = f"the {sides[kept]} frees {name}, but the {sides[not kept]} does not"
        return shown | {"kind": "lifetime", "buffer": name, "summary": summary}
    assert isinstance(about, Identity)
    summary = f"result {about.result} refers to other memory in the target, or to none that lasts"
    return shown | {"kind": "identity", "result": about.result, "summary": summary}


def _wrong_cell(
    question: SameLane, about: Cells, runs: Runs, inputs: Assignment, table: OpTable[OpDef]
) -> dict[str, Any]:
    buffer = about.buffer
    unit = storage.size_of(runs.source.machine, buffer.scalar)
    number = CellNumber.at(about.addresses[question.lane], unit, buffer.allocation.span).number
    [position] = values_at([number], inputs)
    ours, theirs = _shown(buffer, [question.source, question.target], inputs)
    kind, culprit = cause(question, runs, inputs)
    if kind == "an undefined value":
        theirs = {"value": "undefined"}
    sides = {"source": runs.source, "target": runs.target}
    found = {
        side: _last_store(run, buffer, position * unit, inputs, table)
        for side, run in sides.items()
    }
    stores = {side: store for side, store in found.items() if store}
    stored = stores.get("target", {}).get("op", "")
    place = _place(position, *_layout(buffer, unit, runs, inputs))
    name = (
        f"{buffer.name}{place['index']}" if place else f"cell {position} of {buffer.name}, a gap,"
    )
    name = f"lane {place['lane']} of {name}" if "lane" in place else name
    values = f"{theirs['value']} in the target, but {ours['value']} in the source"
    return {
        "kind": kind.removeprefix("an "),
        "buffer": buffer.name,
        "position": position,
        "expected": ours,
        "actual": theirs,
        "stores": stores,
        "buffers": buffers(runs, inputs, wrong=(buffer.name, position)),
        "summary": f"{name} ends as {values}",
        "origin": stored if kind == "value" else spell_op(culprit, runs.target, table) or stored,
    }


def _last_store(
    run: Run, buffer: Watched, bit: int, inputs: Assignment, table: OpTable[OpDef]
) -> dict[str, Any]:
    stores = [x for x in run.machine.record.stores if x.allocation is buffer.of(run.machine)]
    hits = values_at([store.condition & store.covers(bit) for store in stores], inputs)
    last = [store for store, hit in zip(stores, hits, strict=True) if hit][-1:]
    return next(({"op": spell_op(x.op, run, table), "trips": list(x.trips)} for x in last), {})
