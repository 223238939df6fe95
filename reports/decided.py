"""A record of what `check` decided, so that a later run can fail when it decides less."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from reports.document import Record
from reports.shapes import misfit
from reports.store import FORMAT, StoreError, read_versioned, write_whole

_DECIDED = ("proved", "tested", "refuted")
_SHAPE = {str: {str: [str]}}

Verdicts = dict[str, dict[str, list[str]]]
"""By file and function: a verdict for each RUN line or step that was decided."""


class DecidedRecord:
    """`checked` is the file or folder of this run. The record may cover others too."""

    def __init__(self, path: str | os.PathLike[str], checked: str, function: str | None) -> None:
        self.path = Path(path)
        self._checked, self._function = Path(self._name(checked)), function

    def holding(self, check: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The check's document, with what it `lost`."""
        recorded, document = self._load(), check()
        if not any(self._covers(file, name) for file in recorded for name in recorded[file]):
            raise StoreError(f"{self.path} records nothing of this input; --write-decided adds it")
        return document | {"lost": self._lost(recorded, document["results"])}

    def writing(self, check: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        self._write((document := check())["results"])
        return document

    def _name(self, file: str) -> str:
        """Relative to the record, so that it holds in any checkout and from any folder."""
        if not os.path.exists(file):
            return file  # Standard input, or text in hand.
        return Path(os.path.relpath(os.path.realpath(file), self.path.parent.resolve())).as_posix()

    def _covers(self, file: str, function: str) -> bool:
        inside = not os.path.relpath(file, self._checked).startswith("..")
        return inside and self._function in (None, function)

    def _load(self) -> Verdicts:
        stored = read_versioned(self.path)
        if wrong := misfit(stored.get("decided"), _SHAPE, "decided"):
            raise StoreError(f"{self.path}:1:1: '{wrong}' is missing or damaged")
        return stored["decided"]

    def _verdicts(self, results: Iterable[Record]) -> Verdicts:
        verdicts: Verdicts = defaultdict(lambda: defaultdict(list))
        names: dict[str, str] = {}
        for result in results:
            file = names.get(result["file"]) or self._name(result["file"])
            names[result["file"]] = file
            verdicts[file][result["function"]].append(result["verdict"])
        return verdicts

    def _lost(self, recorded: Verdicts, results: Iterable[Record]) -> list[dict[str, Any]]:
        """The functions with fewer proofs, or fewer decisions, than the record has."""
        now = self._verdicts(results)
        return [
            {"file": file, "function": function, "was": was, "now": now[file][function]}
            for file, functions in recorded.items()
            for function, was in functions.items()
            if self._covers(file, function) and _is_less(now[file][function], was)
        ]

    def _write(self, results: Iterable[Record]) -> None:
        """Replace what it says of the functions that this run covers."""
        kept: Verdicts = defaultdict(dict)
        for file, functions in self._load().items() if self.path.exists() else ():
            kept[file] = {name: x for name, x in functions.items() if not self._covers(file, name)}
        for file, functions in self._verdicts(results).items():
            for name, verdicts in functions.items():
                if decided := [verdict for verdict in verdicts if verdict in _DECIDED]:
                    kept[file][name] = decided
        stored = {"format": FORMAT, "decided": {file: x for file, x in kept.items() if x}}
        write_whole(self.path, json.dumps(stored, indent=2, sort_keys=True) + "\n")


def _is_less(now: list[str], was: list[str]) -> bool:
    decided = sum(verdict in _DECIDED for verdict in now)
    return decided < len(was) or now.count("proved") < was.count("proved")
