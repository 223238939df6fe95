"""Every description, and how users name them."""

from collections.abc import Iterable
from difflib import get_close_matches

from strategies.ops import arith, builtin, reductions, spirv, spirv_composites, tensor, vector
from strategies.ops.description import Description

DESCRIPTIONS = {
    description.key: description
    for module in (vector, arith, reductions, tensor, builtin, spirv, spirv_composites)
    for family in module.FAMILIES
    for description in family.descriptions
}
OPS = frozenset(name for name, _ in DESCRIPTIONS)
CONSTANTS = frozenset(name for name in OPS if name.lower().endswith(".constant"))

_SPLATS = (("vector.splat", ""), ("vector.broadcast", "scalar"), ("tensor.splat", ""))


def _by_name() -> dict[str, list[tuple[str, str]]]:
    names = {"splat": list(_SPLATS)}
    for key in DESCRIPTIONS:
        for name in (key[0], key[0].partition(".")[0]):
            names.setdefault(name, []).append(key)
    return names


_NAMES = _by_name()


def roles(name: str) -> list[Description]:
    return [DESCRIPTIONS[key] for key in _NAMES[name]]


def select(names: Iterable[str] | str | None) -> list[Description]:
    """The descriptions for names of ops, dialects or "splat", in the catalogue's order."""
    if names is None:
        return list(DESCRIPTIONS.values())
    keys: set[tuple[str, str]] = set()
    for name in [names] if isinstance(names, str) else names:
        if name not in _NAMES:
            suffixed = [op for op in _NAMES if op.endswith(f".{name}")]
            close = suffixed or get_close_matches(name, _NAMES, n=1)
            hint = f": did you mean '{close[0]}'?" if close else ""
            raise ValueError(f"no strategy generates '{name}'{hint}")
        keys.update(_NAMES[name])
    if not keys:
        raise ValueError("no ops to generate: name at least one")
    return [description for key, description in DESCRIPTIONS.items() if key in keys]
