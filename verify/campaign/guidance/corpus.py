"""The programs that a campaign varies: those that reached something new, and a user's seeds."""

import json
from dataclasses import dataclass

from verify.campaign.seen import digest

MOST_ENTRIES = 3000
WORTH_OF_A_PATTERN = 4
SPENT_ON_A_FAILURE = 8

_HALF_LIFE = 16  # In variants, roughly.
_HEAD, _MARKER = "// corpus: ", "// -----\n"


@dataclass
class Entry:
    """`spent` counts its variants. `scope` stands for the ops, target and seeds of its run."""

    text: str
    passes: str
    ops: tuple[str, ...]
    worth: int = 1
    spent: int = 0
    scope: str = ""
    keeps_passes: bool = False
    """Its passes are those of a seed's RUN line, so its variants go through no others."""
    cost: float = 1
    """Of deciding it, against a small program."""
    is_seed: bool = False

    @property
    def hash(self) -> int:
        return digest(self.passes + self.text)

    @property
    def energy(self) -> float:
        return self.worth / self.cost / (1 + self.spent / _HALF_LIFE / self.worth) ** 3


class Corpus:
    """Past its bound it drops the entries with the least energy."""

    def __init__(self, stored: str = "") -> None:
        entries = filter(None, map(_entry, stored.split(f"\n{_MARKER}")))
        self.entries = {entry.hash: entry for entry in entries}

    def add(self, entry: Entry) -> None:
        self.entries.setdefault(entry.hash, entry)
        if len(self.entries) > MOST_ENTRIES:
            del self.entries[min(self.entries, key=lambda hash: self.entries[hash].energy)]

    def text(self) -> str:
        """As the chunks of one file, which `check` and `--seeds` read too."""
        return f"\n{_MARKER}".join(map(_chunk, self.entries.values()))


def _chunk(entry: Entry) -> str:
    head = {key: value for key, value in vars(entry).items() if key not in ("text", "is_seed")}
    return f"{_HEAD}{json.dumps(head)}\n{entry.text}"


def _entry(chunk: str) -> Entry | None:
    """A chunk that was damaged is left out, as the campaign can find another like it."""
    head, _, text = chunk.partition("\n")
    try:
        said = json.loads(head.removeprefix(_HEAD))
        numbers = max(int(said["worth"]), 1), max(int(said["spent"]), 0)
        ops = tuple(map(str, said["ops"]))
        cost = max(1.0, float(said["cost"]))
        scope, keeps = str(said["scope"]), bool(said["keeps_passes"])
        return Entry(text, str(said["passes"]), ops, *numbers, scope, keeps, cost)
    except (ValueError, TypeError, KeyError, OverflowError):
        return None
