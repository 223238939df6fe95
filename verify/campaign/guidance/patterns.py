"""The compiler's patterns that a campaign has met, and the ops that their names point to."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from verify.campaign.guidance.firing import Follower, Followers

_MOST_PLACES = 6
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z][a-z]+|\d+")
_LONGEST_NAME = 4  # In words.
_OTHER_WORDS = {"splat": "broadcast", "not": "xori", "mask": "createmask"}


@dataclass
class PatternRecord:
    """`aims` counts the rounds that aimed at it, and `misses` the tests that it failed."""

    places: list[list[str]] = field(default_factory=list)  # A kind of passes, and an op.
    fired: bool = False
    aims: int = 0
    misses: int = 0


def _pattern(stored: dict[str, Any]) -> PatternRecord:
    places = [place for place in stored.get("places", ()) if len(place) == 2]
    counts = (max(stored.get(key, 0), 0) for key in ("aims", "misses"))
    return PatternRecord(places, stored.get("fired", False), *counts)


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


def ops_named_by(pattern: str, root: str, ops: Collection[str]) -> list[str]:
    """`AndOfExtUI` names `arith.extui`. Among namesakes, the root's dialect wins."""
    words = [word.lower() for word in _WORD.findall(pattern)]
    spans = (words[at : at + n] for at in range(len(words)) for n in range(1, _LONGEST_NAME + 1))
    said = set(map("".join, spans))
    said |= {_OTHER_WORDS[word] for word in said & _OTHER_WORDS.keys()}
    dialect = root.partition(".")[0]
    usable = [op for op in sorted(ops) if op.startswith("spirv.") == (dialect == "spirv")]
    near = [op for op in usable if op.startswith(f"{dialect}.")]
    named = []
    for word in sorted(said):
        exact = [op for op in usable if _short(op) == word]
        # `arith` ends a name with the kind of its operands.
        typed = [op for op in near if _short(op) == word + root[-1]]
        named += [op for op in exact if op in near] or typed or exact
    return [op for op in dict.fromkeys(named) if op != root]


@cache
def _short(op: str) -> str:
    return op.rpartition(".")[2].replace("_", "").lower()
