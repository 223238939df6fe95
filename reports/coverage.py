"""What a campaign reached, and the map of a sweep."""

import re
from collections import Counter
from typing import NamedTuple

from reports.document import VERDICTS, Record, most_frequent

MARKS = {verdict: verdict[0].upper() for verdict in VERDICTS} | {"proved": "+", "declined": "-"}
_AREAS = {"source_ops": "source ops", "target_ops": "target ops", "pipelines": "pipelines"}
_UNFIRED = "tried, but not seen to fire"


class Area(NamedTuple):
    """`reached` holds a name's programs by verdict. Target ops have a total, patterns none."""

    title: str
    reached: list[tuple[str, int, Record]]
    never: list[str]
    lack: str = "never reached"

    @property
    def share(self) -> str:
        share = f"{len(self.reached)} of {len(self.reached) + len(self.never)} {self.title}"
        return f"{share} fired" if self.lack == _UNFIRED else share

    @property
    def label(self) -> str:
        return "fired" if self.lack == _UNFIRED else "reached"

    @property
    def totals(self) -> dict[str, int]:
        return {name: total for name, total, _ in self.reached}


class SweepMap(NamedTuple):
    """One target's cases: a row for each shape, and in it the verdicts for each element type."""

    target: str
    elements: list[str]
    rows: dict[str, list[Counter[str]]]


def areas(document: Record) -> list[Area]:
    coverage = document.get("coverage", {})
    found = []
    for key, title in _AREAS.items():
        seen = coverage.get(key, {})
        verdicts = {name: each for name, each in seen.items() if not isinstance(each, int)}
        totals = {**seen, **{name: sum(each.values()) for name, each in verdicts.items()}}
        reached = [(name, n, verdicts.get(name, {})) for name, n in most_frequent(totals) if n]
        found.append(Area(title, reached, list(coverage.get("never", {}).get(key, ()))))
    patterns = coverage.get("patterns", {})
    fired = patterns.get("fired", ())
    unfired = sorted(set(patterns.get("tried", ())).difference(fired))
    found.append(Area("patterns", [(name, 0, {}) for name in fired], unfired, _UNFIRED))
    return [area for area in found if area.reached or area.never]


def sweep_maps(document: Record) -> list[SweepMap]:
    cells = document.get("sweep", {}).get("cells", ())
    elements = sorted({cell["element"] for cell in cells}, key=_integers_first)
    maps = {cell["target"]: SweepMap(cell["target"], elements, {}) for cell in cells}
    for cell in sorted(cells, key=lambda cell: _by_rank(cell["shape"])):
        row = maps[cell["target"]].rows.setdefault(cell["shape"], [Counter() for _ in elements])
        row[elements.index(cell["element"])].update(cell["counts"])
    return list(maps.values())


def _by_rank(shape: str) -> tuple[bool, int, list[int]]:
    sizes = [int(size) for size in re.findall(r"\d+", shape)]
    return shape.startswith("tensor"), len(sizes), sizes


def _integers_first(element: str) -> tuple[object, ...]:
    """i1 to i64, index, then the floats by width."""
    return not element.startswith("i"), element == "index", _by_rank(element), element
