"""SARIF 2.1.0: a result for each finding, and for each source that could not be read."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reports import document as doc
from reports import witness
from reports.document import Record, joined

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_RULES = (*doc.FINDING_KINDS, "error")
_PROPERTIES = (
    "tool",
    "passes",
    "pass",
    "blame",
    "pattern",
    "report",
    "tool_version",
    "assumptions",
    "witness",
    "confirmation",
    "reproduce",
)


def render(document: Record) -> str:
    rules = [
        {
            "id": verdict,
            "shortDescription": {"text": f"{doc.sentence(doc.VERDICTS[verdict])}."},
            "defaultConfiguration": {"level": "error"},
        }
        for verdict in _RULES
    ]
    reported = (each for each in doc.entries(document) if each["verdict"] in _RULES)
    run = {
        "tool": {"driver": {"name": "lanewise", "rules": rules}},
        "results": [_result(each) for each in reported if not doc.is_gone(each)],
        "properties": {"counts": document.get("counts", {})},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(original: Record) -> dict[str, Any]:
    entry = doc.printable(original)
    title = joined([doc.name(entry), doc.compiler(entry) and f"({doc.compiler(entry)})"], " ")
    lines = [joined([title, doc.reason(entry)], ": "), *witness.lines(entry.get("witness", {}))]
    result: dict[str, Any] = {
        "ruleId": entry["verdict"],
        "ruleIndex": _RULES.index(entry["verdict"]),
        "level": "error",
        "message": {"text": _literal("\n".join(lines) or entry["verdict"])},
        "locations": [_location(entry, _uri(original))],
        "occurrenceCount": entry.get("count") or 1,
        "suppressions": [],
        "properties": {key: entry[key] for key in _PROPERTIES if entry.get(key)},
    }
    if entry.get("id"):
        result["partialFingerprints"] = {"cause/v1": entry["id"]}
    if entry.get("known"):
        result["suppressions"] = [{"kind": "external", "justification": "in the baseline"}]
    return result


def _literal(text: str) -> str:
    """In a message, braces mark a placeholder and `[text](place)` is a link."""
    text = re.sub(r"[][\\]", r"\\\g<0>", text) if "](" in text else text
    return text.replace("{", "{{").replace("}", "}}")


def _uri(entry: Record) -> str:
    """The checked file, or a campaign's reproducer within its folder."""
    path = Path(entry.get("file") or f"findings/{entry.get('id', '')}/source.mlir")
    return ("file://" if path.is_absolute() else "") + quote(os.fsencode(path.as_posix()))


def _location(entry: Record, uri: str) -> dict[str, Any]:
    physical = {"artifactLocation": {"uri": uri}, "region": {"startLine": entry.get("line") or 1}}
    logical = [{"name": entry["function"], "kind": "function"}] if entry.get("function") else []
    return {"physicalLocation": physical, "logicalLocations": logical}
