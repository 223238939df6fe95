"""The geometry of the lane diagram: inputs in the middle, the source above, the target below."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reports import witness
from reports.document import Record

MAX_INPUTS = 24
HEIGHT = 30
ROWS = {"source": 20, "inputs": 106, "target": 192}
_LEFT, _GAP, _GAP_BETWEEN_ARGUMENTS = 64, 4, 18
_COLUMN = 540
_CHARACTER, _MAX_CHARACTERS = 7.3, 14


class Cell(NamedTuple):
    row: str
    x: int
    width: int
    label: str
    text: str
    title: str
    marked: bool

    @property
    def middle(self) -> int:
        return self.x + self.width // 2


class Edge(NamedTuple):
    start: Cell
    end: Cell

    @property
    def path(self) -> str:
        down = self.end.row == "target"
        top = ROWS["inputs"] + (HEIGHT if down else 0)
        bottom = ROWS[self.end.row] + (-2 if down else HEIGHT + 2)
        x0, x1, half = self.start.middle, self.end.middle, (top + bottom) // 2
        return f"M{x0} {top}C{x0} {half} {x1} {half} {x1} {bottom}"


class Diagram(NamedTuple):
    width: int
    cells: list[Cell]
    edges: list[Edge]
    omitted: int

    @property
    def fits_column(self) -> bool:
        return self.width <= _COLUMN


class _Lane(NamedTuple):
    group: str
    label: str
    shown: Record
    marked: bool


def lanes(shown: Record) -> Diagram | None:
    """None when everything is a scalar, so that there are no lanes to follow."""
    arguments = shown.get("inputs", ())
    if not shown.get("moves") or not any(
        len(x["lanes"]) > 1 for x in (*arguments, *shown["source"])
    ):
        return None
    [result] = witness.comparisons(shown)
    moves = {side: dict(enumerate(origins)) for side, origins in shown["moves"].items()}
    if result.wrong not in moves["source"]:
        return None
    feeding = {name for side in moves.values() for name in side[result.wrong]}
    used = {name for side in moves.values() for n in result.lanes for name in side[n]}
    inputs = list(_inputs(arguments, feeding))
    wanted = [x for x in inputs if len(inputs) <= MAX_INPUTS or x.label in used]
    kept = {x.label for x in sorted(wanted, key=lambda x: not x.marked)[:MAX_INPUTS]}
    rows = {"inputs": _row("inputs", [x for x in inputs if x.label in kept])}
    for side, values in (("source", result.source), ("target", result.target)):
        pairs = zip(result.lanes, values, strict=True)
        both = (*result.source, *result.target)
        rows[side] = _row(side, [_Lane("", str(n), x, n == result.wrong) for n, x in pairs], both)
    width = max(map(_extent, rows.values()))
    rows = {name: _centred(row, width) for name, row in rows.items()}
    starts = {cell.label: cell for cell in rows["inputs"]}
    edges = [
        Edge(starts[name], end)
        for side in moves
        for n, end in zip(result.lanes, rows[side], strict=True)
        for name in moves[side][n]
        if name in starts
    ]
    edges.sort(key=lambda edge: edge.end.marked)
    cells = [cell for row in rows.values() for cell in row]
    return Diagram(_LEFT + width + 2 * _GAP, cells, edges, len(inputs) - len(kept))


def _inputs(arguments: Sequence[Record], feeding: set[str]) -> Iterator[_Lane]:
    for argument in arguments:
        name, values = argument["name"], argument["lanes"]
        for number, value in enumerate(values):
            label = f"{name}[{number}]" if len(values) > 1 else name
            yield _Lane(name, label, value, label in feeding)


def _row(name: str, lanes: Sequence[_Lane], like: Sequence[Record] = ()) -> list[Cell]:
    """Cells of one width, wide enough for the values of `like` too."""
    texts = [_short(value["value"]) for value in (*(lane.shown for lane in lanes), *like)]
    longest = max([3, *map(len, texts), *(len(lane.label) - 1 for lane in lanes)])
    width, x, cells = round(longest * _CHARACTER) + 14, 0, []
    for number, (lane, text) in enumerate(zip(lanes, texts, strict=False)):
        x += _GAP_BETWEEN_ARGUMENTS if number and lanes[number - 1].group != lane.group else 0
        cells.append(Cell(name, x, width, lane.label, text, witness.spell(lane.shown), lane.marked))
        x += width + _GAP
    return cells


def _short(text: str) -> str:
    """A float's exponent, or a long integer's last digits, tell most."""
    return text if len(text) <= _MAX_CHARACTERS else f"{text[: _MAX_CHARACTERS - 5]}…{text[-4:]}"


def _extent(row: list[Cell]) -> int:
    return row[-1].x + row[-1].width if row else 0


def _centred(row: list[Cell], width: int) -> list[Cell]:
    offset = _LEFT + (width - _extent(row)) // 2
    return [cell._replace(x=cell.x + offset) for cell in row]
