"""Baselines: the findings that a project knows of, so that only new ones fail."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reports.store import FORMAT, read_versioned, write_whole

Entry = dict[str, Any]


def entries(path: str | os.PathLike[str]) -> list[Entry]:
    return read_versioned(Path(path))["findings"]


def mark(document: Mapping[str, Any], listed: list[Entry]) -> list[Entry]:
    """Say of each finding whether it is `known`. Gives the entries that match none.

    A baseline holds only ids, so a finding also answers to those that earlier releases gave it.
    """
    known, met = {entry["id"] for entry in listed}, set()
    for finding in document["findings"] + document["results"]:
        if "id" in finding:
            ids = {finding["id"], *finding.get("former_ids", ())}
            finding["known"] = not known.isdisjoint(ids)
            met |= ids
    return [entry for entry in listed if entry["id"] not in met]


def extend(path: str | os.PathLike[str], findings: Iterable[Mapping[str, Any]]) -> None:
    """Add findings. Entries stay until a person removes them: a short run misses rare ones."""
    file = Path(path)
    stored: dict[str, Any] = (
        read_versioned(file) if file.exists() else {"format": FORMAT, "findings": []}
    )
    listed = {finding["id"]: _entry(finding) for finding in findings}
    listed |= {entry["id"]: entry for entry in stored["findings"]}
    stored["findings"] = [listed[id] for id in sorted(listed)]
    write_whole(file, json.dumps(stored, indent=2) + "\n")


def _entry(finding: Mapping[str, Any]) -> Entry:
    """The title lets a person tell what an id stood for."""
    where = f"@{finding.get('function')} in {finding['file']}" if finding.get("file") else ""
    title = finding.get("title") or where
    return {"id": finding["id"], "verdict": finding.get("verdict", ""), "title": title}
