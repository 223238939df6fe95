"""A witness's buffers: each as a table of its cells before and after, or as one line."""

from typing import NamedTuple

from reports.document import Record, joined

MAX_COLUMNS = 12
_MAX_IN_LINE = 16
_STATES = ("before", "source", "target")


class Row(NamedTuple):
    """`changed` marks the cells that differ from what they were.

    `store` made the wrong one, `when` says in which trip.
    """

    label: str
    values: list[str]
    changed: list[bool]
    store: str
    when: str


class Table(NamedTuple):
    name: str
    type: str
    columns: list[str]
    rows: list[Row]
    wrong: int | None
    note: str


def trips(numbers: list[int]) -> str:
    """Counted from 1, for the outermost loop first."""
    if not numbers:
        return ""
    return f"in trip {numbers[0] + 1}" + "".join(f", inner trip {n + 1}" for n in numbers[1:])


def _label(cell: Record) -> str:
    if "index" not in cell:
        return f"gap {cell['position']}"
    return f"[{','.join(map(str, cell['index']))}]" + (f".{cell['lane']}" if "lane" in cell else "")


def _is_changed(cell: Record) -> bool:
    return any(cell.get(side, cell["before"]) != cell["before"] for side in _STATES)


def tables(witness: Record) -> list[Table]:
    """For the buffers that either side changed. The one that is wrong comes last."""
    buffers = sorted(witness.get("buffers", ()), key=lambda x: x["name"] == witness.get("buffer"))
    return [
        _table(each, witness)
        for each in buffers
        if any(map(_is_changed, each["cells"])) or _wrong_position(each, witness) is not None
    ]


def _wrong_position(buffer: Record, witness: Record) -> int | None:
    return witness.get("position") if witness.get("buffer") == buffer["name"] else None


def _table(buffer: Record, witness: Record) -> Table:
    wrong = _wrong_position(buffer, witness)

    def dullness(cell: Record) -> tuple[bool, bool, bool, int]:
        is_zero = cell["before"]["value"] in ("0", "0.0")
        return (
            cell["position"] != wrong,
            not _is_changed(cell),
            is_zero,
            abs(cell["position"] - (wrong or 0)),
        )

    cells = sorted(sorted(buffer["cells"], key=dullness)[:MAX_COLUMNS], key=lambda x: x["position"])
    rows = []
    for state in filter(cells[0].__contains__, _STATES):
        store = witness.get("stores", {}).get(state) if wrong is not None else None
        values = [cell[state]["value"] for cell in cells]
        if "actual" in witness and state == "target" and wrong is not None:
            values[[cell["position"] for cell in cells].index(wrong)] = witness["actual"]["value"]
        changed = [cell[state] != cell["before"] for cell in cells]
        made = (store["op"], trips(store["trips"])) if store else ("", "")
        rows.append(Row(state, values, changed, *made))
    column = next((n for n, cell in enumerate(cells) if cell["position"] == wrong), None)
    given: Record = next((x for x in witness["inputs"] if x["name"] == buffer["name"]), {})
    partly = f"{len(cells)} of {buffer['length']:,} shown" if len(cells) < buffer["length"] else ""
    note = joined([_layout(given), partly])
    return Table(buffer["name"], buffer["type"], list(map(_label, cells)), rows, column, note)


def _layout(given: Record) -> str:
    """What the type leaves open."""
    shape, _, layout = given.get("type", "").partition(",")
    sizes = f"sizes {given['sizes']}" if "?" in shape else ""
    is_open = "?" in layout or "[s0" in layout
    return joined(
        [sizes, f"strides {given['strides']}, offset {given['offset']}" if is_open else ""]
    )


def inputs(witness: Record) -> list[Record]:
    """The arguments and globals that have no table. A buffer's contents are its `text`."""
    buffers = {each["name"]: each for each in witness.get("buffers", ())}
    tabled = {table.name for table in tables(witness)}
    given = {each["name"]: each for each in witness.get("inputs", ())}
    given |= {name: each | {"buffer": name} for name, each in buffers.items() if name not in given}
    ids = witness.get("invocation", {})
    shown: list[Record] = [{"name": name, "text": _id(value)} for name, value in ids.items()]
    for name, each in given.items():
        if each.get("buffer", name) != name:
            shown.append({**each, "text": f"the same buffer as {each['buffer']}"})
        elif name not in tabled:
            shown.append({**each, "text": _line(each, buffers[name])} if name in buffers else each)
    return shown


def _id(value: int | list[int]) -> str:
    return str(value if isinstance(value, int) else tuple(value))


def _line(given: Record, buffer: Record) -> str:
    cells = buffer["cells"]
    is_flat = all(
        "index" in cell and len(cell["index"]) <= 1 and "lane" not in cell for cell in cells
    )
    if buffer["length"] <= _MAX_IN_LINE and is_flat:
        return joined([f"[{', '.join(cell['before']['value'] for cell in cells)}]", _layout(given)])
    others = [cell for cell in cells if cell["before"]["value"] not in ("0", "0.0")]
    listed = [f"{_label(cell)} = {cell['before']['value']}" for cell in others[:_MAX_IN_LINE]]
    rest = "…" if len(others) > _MAX_IN_LINE else "else 0" if others else "all 0"
    return joined([*listed, rest, _layout(given)])


def lines(table: Table, width: int) -> list[str]:
    """In columns, with the wrong cell marked, and the store that made it on each side."""
    grid = [table.columns, *(row.values for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    margin = max(len(table.name), len("source")) + 2

    def line(label: str, cells: list[str]) -> str:
        return label.ljust(margin) + "  ".join(map(str.rjust, cells, widths))

    shown = [joined([line(table.name, table.columns), table.note and f"({table.note})"], "   ")]
    below = []
    for row in table.rows:
        shown.append(line(row.label, row.values))
        store = joined([row.store.partition(" : ")[0], row.when], ", ")
        if store and len(shown[-1]) + len(store) + 11 <= width:
            shown[-1] += f"      from {store}"
        elif store:
            below.append(f"the {row.label}'s store: {store}")
    if table.wrong is not None:
        marks = ["^" * width * (n == table.wrong) for n, width in enumerate(widths)]
        shown.append(line("", marks).rstrip())
    return shown + below
