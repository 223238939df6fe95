"""The compiler's patterns that a campaign has met, and the ops that their names point to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from verify.campaign.guidance.firing import Follower, Followers

_MOST_PLACES = 6


@dataclass
class PatternRecord:
    """`aims` counts the rounds that aimed at it, and `misses` the proofs that were due."""

    places: list[list[str]] = field(default_factory=list)  # A kind of passes, and an op.
    fired: bool = False
    aims: int = 0
    misses: float = 0


def _pattern(stored: dict[str, Any]) -> PatternRecord:
    places = [place for place in stored.get("places", ()) if len(place) == 2]
    aims, misses = (max(stored.get(key, 0), 0) for key in ("aims", "misses"))
    return PatternRecord(places, stored.get("fired", False), aims, misses)


class Patterns:
    def __init__(self, stored: dict[str, Any]) -> None:
        self.named = {name: _pattern(each) for name, each in stored.get("patterns", {}).items()}
        followers = stored.get("followers", {})
        self.followers: Followers = {
            key: Follower(*x) for key, x in followers.items() if len(x) == 2
        }

    def add_tried(self, kind: str, tried: Iterable[tuple[str, str]]) -> None:
        for name, op in tried:
            places = self.named.setdefault(name, PatternRecord()).places
            is_new_kind = all(kind != other for other, _ in places)
            if is_new_kind or ([kind, op] not in places and len(places) < _MOST_PLACES):
                places.append([kind, op])

    def unfired(self) -> dict[str, PatternRecord]:
        return {name: each for name, each in self.named.items() if not each.fired}

    def coverage(self) -> dict[str, list[str]]:
        tried = sorted(self.named)
        return {"tried": tried, "fired": [name for name in tried if self.named[name].fired]}

    def state(self) -> dict[str, Any]:
        patterns = {name: vars(each) for name, each in self.named.items()}
        return {"patterns": patterns, "followers": {k: list(x) for k, x in self.followers.items()}}
