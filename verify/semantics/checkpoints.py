"""What a run notes for a proof by induction."""

from collections.abc import Hashable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from verify.semantics.lanes import Lanes
from verify.semantics.memory import Allocation
from verify.semantics.writes import Log
from verify.terms.term import Term


class LongLoops(Enum):
    """What a run does at a counted loop that may make many trips."""

    UNROLL = auto()
    STOP = auto()
    SUMMARISE = auto()


class Checkpoint(NamedTuple):
    """All that the rest of a run may depend on, and that a loop may have changed."""

    path: Term
    lanes: Lanes
    memory: Mapping[Hashable, tuple[Allocation, Log]]
