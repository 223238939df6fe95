"""A project's defaults: `[tool.lanewise]` in the nearest pyproject.toml."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from verify.faults import UsageError, closest

_STRINGS = "a list of strings"
_KEYS: dict[str, tuple[str, tuple[type, ...]]] = {
    **dict.fromkeys(("tool", "target", "baseline", "decided", "solver"), ("a string", (str,))),
    **dict.fromkeys(("passes", "ops", "no-assume", "assumptions"), (_STRINGS, (str, list))),
    **dict.fromkeys(("dialect", "dialects"), (_STRINGS, (str, list))),
    **dict.fromkeys(("strict", "spirv-val"), ("true or false", (bool,))),
    **dict.fromkeys(("timeout", "tool-memory"), ("a positive number", (int, float))),
    **dict.fromkeys(("jobs", "unroll"), ("a positive whole number", (int,))),
}


def fill(arguments: Namespace) -> None:
    """Set what the command line left out."""
    if not hasattr(arguments, "dialect"):
        return
    folders = (Path.cwd(), *Path.cwd().parents)
    file = next((path for f in folders if (path := f / "pyproject.toml").is_file()), None)
    defaults = _read(file) if file else {}
    if getattr(arguments, "tool", None) == "built-in":
        defaults.pop("passes", None)
    for key, value in defaults.items():
        if getattr(arguments, name := key.replace("-", "_"), True) in (None, False):
            setattr(arguments, name, value)


def _read(file: Path) -> dict[str, Any]:
    data = file.read_bytes()
    if b"lanewise" not in data:
        return {}
    import tomllib

    try:
        table = tomllib.loads(data.decode("utf-8-sig")).get("tool", {}).get("lanewise", {})
        return dict(_setting(key.replace("_", "-"), table[key], file.parent) for key in table)
    except (ValueError, TypeError, AttributeError) as error:
        place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        if place:
            raise UsageError(
                f"{file}:{place[1]}:{place[2]}: {str(error)[: place.start()]}"
            ) from None
        raise UsageError(f"{file}: [tool.lanewise]: {error}") from None


def _setting(key: str, value: Any, root: Path) -> tuple[str, Any]:
    if key not in _KEYS:
        close = closest(key, _KEYS)
        raise ValueError(f"unknown key '{key}'" + (f"; did you mean '{close}'?" if close else ""))
    expected, types = _KEYS[key]
    items = value if isinstance(value, list) else ()
    negative = int in types and type(value) in types and not value > 0
    if type(value) not in types or negative or any(type(item) is not str for item in items):
        raise ValueError(f"'{key}' must be {expected}")
    if key in ("baseline", "decided") or (key == "tool" and (root / value).is_file()):
        return key, str(root / value)
    if expected != _STRINGS:
        return key, value
    words = [value] if isinstance(value, str) else value
    if key in ("dialect", "dialects"):
        from verify.dialects.loading import located

        return "dialect", [located(name, root) for name in words]
    if key == "assumptions":  # Those to keep.
        from verify.refinement.assumptions import ASSUMPTIONS

        return "no-assume", sorted(ASSUMPTIONS.keys() ^ set(words))
    return key, " ".join(words) if key == "passes" else words
