"""A witness in words and columns, for each view to lay out."""

from collections.abc import Sequence
from typing import NamedTuple

from reports import buffers
from reports.document import Record, joined

MAX_LANES = 16
_SMALL = 256


class Comparison(NamedTuple):
    """One result on both sides, around the wrong lane. No target means undefined behaviour."""

    lanes: range
    source: list[Record]
    target: list[Record]
    wrong: int | None
    vector: bool
    note: str


def window(count: int, wrong: int | None, size: int = MAX_LANES) -> range:
    """At most `size` lanes, among them the wrong one."""
    start = max(0, min((wrong or 0) - size // 2, count - size))
    return range(start, min(count, start + size))


def spell(lane: Record) -> str:
    """The value, and its bits unless it is a truth value or a small whole number."""
    value = lane["value"]
    plain = value in ("true", "false") or (value.isdigit() and int(value) < _SMALL)
    return value if plain or "hex" not in lane else f"{value} ({lane['hex']})"


def argument(shown: Record) -> str:
    """An input's value. Of a tensor, only the elements that either side reads matter."""
    if "text" in shown:
        return str(shown["text"])
    if "sizes" not in shown:
        return _lanes(shown["lanes"], shown["type"])
    read = [f"{each['index']} = {_lanes(each['lanes'], '')}" for each in shown.get("elements", ())]
    return joined([f"sizes {shown['sizes']}", *_first(read)])


def _lanes(lanes: Sequence[Record], type: str) -> str:
    text = ", ".join(_first([spell(lane) for lane in lanes], 4 * MAX_LANES))
    return text if len(lanes) == 1 and not type.startswith("vector") else f"[{text}]"


def _first(items: list[str], most: int = MAX_LANES) -> list[str]:
    return items if len(items) <= most else [*items[:most], f"… {len(items) - most:,} more"]


def comparisons(witness: Record) -> list[Comparison]:
    """The result that differs; or all of the source's, where the target has none."""
    sources = witness.get("source", ())
    if "buffer" in witness or witness.get("kind") == "identity":
        return []
    numbers = [witness["result"]] if "result" in witness else range(len(sources))
    return [_compare(witness, number) for number in numbers if number < len(sources)]


def _compare(witness: Record, number: int) -> Comparison:
    ours = witness["source"][number]
    theirs = witness["target"][number] if witness.get("target") else {}
    wrong, count = witness.get("lane"), len(ours["lanes"])
    # A witness lists only the first lanes of a long vector, but always holds the wrong one.
    beyond = wrong is not None and wrong >= count
    lanes = range(witness["lane"], witness["lane"] + 1) if beyond else window(count, wrong)

    def side(result: Record, key: str) -> list[Record]:
        return [witness[key] if n == wrong else result["lanes"][n] for n in lanes] if result else []

    notes = [f"result {number}" if len(witness["source"]) > 1 else ""]
    if "sizes" in ours and wrong is None:  # No element is to blame.
        lanes = range(0)
        notes.append(f"sizes {ours['sizes']} in the source")
        notes.append(f"{theirs['sizes']} in the target" if theirs else "")
    elif "index" in ours:
        notes.append(f"element {ours['index']}")
    more = beyond or 0 < len(lanes) < count
    if more:
        notes.append(f"lanes {lanes[0]} to {lanes[-1]}" if len(lanes) > 1 else f"lane {lanes[0]}")
    source, target = side(ours, "expected"), side(theirs, "actual")
    return Comparison(lanes, source, target, wrong, count > 1, joined(notes))


def lines(witness: Record, width: int = 96) -> list[str]:
    """The inputs, then both results in columns with the wrong lane marked."""
    inputs = [f"{each['name']} = {argument(each)}" for each in buffers.inputs(witness)]
    together = "   ".join(inputs)
    shown = [together] if inputs and len(together) <= width else inputs
    for table in buffers.tables(witness):
        shown += buffers.lines(table, width)
    for each in comparisons(witness):
        shown += [each.note] if each.note else []
        shown += _columns(each)
    if not witness.get("target") and witness.get("kind") == "undefined behaviour":
        shown.append(
            joined(["target  undefined behaviour", buffers.trips(witness.get("trips", []))])
        )
    if origin := own_origin(witness):
        beside = bool(shown) and len(shown[-1]) + len(origin) + 11 <= width
        shown.append(f"{shown.pop()}      from {origin}" if beside else f"        from {origin}")
    return shown


def own_origin(witness: Record) -> str:
    """The origin, unless a buffer's table names it as the store."""
    origin: str = witness.get("origin", "")
    return "" if origin == witness.get("stores", {}).get("target", {}).get("op") else origin


def _columns(result: Comparison) -> list[str]:
    if not result.lanes:
        return []
    sides = {"source": result.source, "target": result.target}
    cells = {
        label: [
            spell(lane) if n == result.wrong and _needs_bits(result, n) else lane["value"]
            for n, lane in zip(result.lanes, lanes, strict=True)
        ]
        for label, lanes in sides.items()
        if lanes
    }
    widths = [max(map(len, column)) for column in zip(*cells.values(), strict=True)]
    shown = []
    for label, row in cells.items():
        text = ", ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))
        shown.append(f"{label}  [{text}]" if result.vector else f"{label}  {text}")
    if result.vector and result.wrong is not None:
        column = result.lanes.index(result.wrong)
        indent = len("source  [") + sum(width + 2 for width in widths[:column])
        shown.append(f"{' ' * indent}{'^' * widths[column]} lane {result.wrong}")
    return shown


def _needs_bits(result: Comparison, lane: int) -> bool:
    """Short values say enough. Long ones, and those that look alike, are clearer in hex."""
    ours, theirs = (x[result.lanes.index(lane)]["value"] for x in (result.source, result.target))
    numbers = [value for value in (ours, theirs) if value not in ("poison", "undefined")]
    return ours == theirs or any(len(value) > len("false") for value in numbers)
