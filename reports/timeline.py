"""The geometry of the chart of findings over time."""

from typing import NamedTuple

from reports import document as doc
from reports.document import Record

LEFT, RIGHT, TOP, BOTTOM = 40, 940, 12, 172
_TICKS = 7
_UNITS = {"h": 3600, "min": 60, "s": 1}


class Milestone(NamedTuple):
    x: int
    y: int
    number: int
    finding: Record


class Timeline(NamedTuple):
    """A line that steps up at each new cause. A tick is a position and its label."""

    points: list[Milestone]
    path: str
    times: list[tuple[int, str]]
    counts: list[tuple[int, int]]


def timeline(document: Record) -> Timeline | None:
    """`number` is a finding's place in the report, counted from 1."""
    seen = sorted(
        (each["first_seen"]["seconds"], number, each)
        for number, each in enumerate(doc.findings(document), 1)
        if "seconds" in each.get("first_seen", ())
    )
    if not seen or any("now" in each for *_, each in seen):
        return None
    end = max(document.get("seconds", 0), seen[-1][0]) or 1

    def x(seconds: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * seconds / end)

    def y(count: int) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * count / len(seen))

    points = [Milestone(x(at), y(count), n, each) for count, (at, n, each) in enumerate(seen, 1)]
    steps = "".join(f"H{point.x}V{point.y}" for point in points)
    counts = _ticks(len(seen))
    return Timeline(
        points,
        f"M{LEFT} {BOTTOM}{steps}H{RIGHT}",
        [(x(moment), label) for moment, label in _moments(end)],
        [(y(count), count) for count in counts],
    )


def _moments(end: float) -> list[tuple[int, str]]:
    """Whole numbers of the largest unit that fits a few times."""
    unit = next((name for name, seconds in _UNITS.items() if end >= 3 * seconds), "s")
    return [(n * _UNITS[unit], f"{n} {unit}") for n in _ticks(int(end // _UNITS[unit]))]


def _ticks(last: int) -> range:
    """From 0, in steps of 1, 2 or 5 times a power of ten."""
    steps = (digit * 10**power for power in range(len(str(last)) + 1) for digit in (1, 2, 5))
    return range(0, last + 1, next(step for step in steps if last // step <= _TICKS))
