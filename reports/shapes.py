"""What a stored document's fields must look like for a run to build on them."""

from typing import Any

# A type, `[shape]` for a list, `{str: shape}` for a table, or an object's optional fields.
_COUNTS = {str: int}
_NUMBER = (int, float)
_ENTRY = {
    **dict.fromkeys(("verdict", "reason", "source", "target", "passes", "blame", "title"), str),
    **dict.fromkeys(("pattern", "stack", "report", "group"), str),
    "count": int,
    "witness": dict,
    "cause": list,
    "signs": [list],
    "former_ids": [str],
    "first_seen": dict,
}
RESULTS: dict[Any, Any] = {
    "command": str,
    "seconds": _NUMBER,
    "counts": _COUNTS,
    "changed": int,
    "unsupported": _COUNTS,
    "settings": dict,
    "findings": [_ENTRY],
    "results": [_ENTRY],
    "coverage": {"source_ops": {str: _COUNTS}, "target_ops": _COUNTS, "pipelines": {str: _COUNTS}},
    "campaign": {
        **dict.fromkeys(("rounds", "op_count", "lost", "seen_bytes"), int),
        "patterns": {str: {"places": [[str]], "fired": bool, "aims": int, "misses": _NUMBER}},
        "followers": {str: [str]},
        "effects": {str: {str: [int]}},
    },
}


def misfit(value: Any, shape: Any, path: str = "") -> str:
    """The first field that does not have its shape, or ""."""
    if isinstance(shape, type | tuple):
        return "" if isinstance(value, shape) else path
    if not isinstance(value, type(shape)):
        return path
    if isinstance(shape, list):
        parts = [(each, shape[0], f"{path}[{n}]") for n, each in enumerate(value)]
    else:
        parts = [
            (each, shape.get(key, shape.get(str, object)), f"{path}.{key}".lstrip("."))
            for key, each in value.items()
        ]
    return next(filter(None, (misfit(*part) for part in parts)), "")


def lacking(document: dict[str, Any]) -> str:
    """The first field that is left out, of those that a campaign resumes from, or ""."""
    if document.get("command") != "fuzz" or "campaign" not in document:
        return ""
    for number, finding in enumerate(document["findings"]):
        for key in ("verdict", "source", "count", "cause"):
            if key not in finding:
                return f"findings[{number}].{key}"
    return "" if "counts" in document else "counts"
