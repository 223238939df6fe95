"""Baselines: the findings that a project knows of, so that only new ones fail."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reports.store import FORMAT, read_versioned, write_whole


def known_ids(path: str | os.PathLike[str]) -> set[str]:
    return {finding["id"] for finding in read_versioned(Path(path))["findings"]}


def extend(path: str | os.PathLike[str], findings: Iterable[Mapping[str, Any]]) -> None:
    """Add findings. Entries stay until a person removes them: a short run misses rare ones."""
    file = Path(path)
    stored: dict[str, Any] = (
        read_versioned(file) if file.exists() else {"format": FORMAT, "findings": []}
    )
    entries = {
        f["id"]: {key: f.get(key, "") for key in ("id", "verdict", "title")} for f in findings
    }
    entries |= {entry["id"]: entry for entry in stored["findings"]}
    stored["findings"] = [entries[id] for id in sorted(entries)]
    write_whole(file, json.dumps(stored, indent=2) + "\n")
