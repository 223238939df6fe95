"""How far a run follows loops."""

from typing import NamedTuple

from verify.semantics.guides import Guide

DEFAULT_TRIPS = 8
MAX_TRIPS = 4096


class Bound(NamedTuple):
    """At most `trips` in each loop, and `in_all`.

    Trips that every input makes count only towards `longest` for each loop, and four times that
    for all of them.
    """

    trips: int = DEFAULT_TRIPS
    in_all: int = 1000
    longest: int = MAX_TRIPS
    guide: Guide | None = None

    @property
    def too_long(self) -> str:
        return f"a loop of over {self.longest:,} trips"


DEFAULT_BOUND = Bound()
