"""Every description, and how users name them."""

from collections.abc import Iterable
from difflib import get_close_matches

from strategies.ops import (
    affine,
    arith,
    builtin,
    cf,
    gpu,
    linalg,
    masked,
    memref,
    parallel,
    reductions,
    reshaping,
    scalable,
    scf,
    spirv,
    spirv_buffers,
    spirv_composites,
    stages,
    tensor,
    transfers,
    vector,
    views,
)
from strategies.ops.description import Description

_MODULES = (
    *(vector, arith, reductions, tensor, builtin, spirv, spirv_composites),
    *(scf, parallel, cf, memref, views, transfers, masked, scalable, reshaping, affine),
    *(stages, spirv_buffers, gpu, linalg),
)
DESCRIPTIONS = {
    description.key: description
    for module in _MODULES
    for family in module.FAMILIES
    for description in family.descriptions
}
OPS = frozenset(name for name, _ in DESCRIPTIONS)
VALUE_OPS = frozenset(op.name for op in DESCRIPTIONS.values() if not op.on_request)

_BEYOND_VALUES = ("memref", "scf", "cf", "affine", "gpu", "linalg")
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


def asks_beyond_values(names: Iterable[str]) -> bool:
    return any(name.partition(".")[0] in _BEYOND_VALUES for name in names)


def select(names: Iterable[str] | str | None) -> list[Description]:
    """The descriptions for names of ops, dialects or "splat", in the catalogue's order.

    A dialect that has value ops means just those, unless a name asks for more than values.
    """
    if names is None:
        return [op for op in DESCRIPTIONS.values() if not op.on_request]
    names = [names] if isinstance(names, str) else list(names)
    everything = asks_beyond_values(names)
    keys: set[tuple[str, str]] = set()
    for name in names:
        if name not in _NAMES:
            suffixed = [op for op in _NAMES if op.endswith(f".{name}")]
            close = suffixed or get_close_matches(name, _NAMES, n=1)
            hint = f": did you mean '{close[0]}'?" if close else ""
            raise ValueError(f"no strategy generates '{name}'{hint}")
        plain = [key for key in _NAMES[name] if not DESCRIPTIONS[key].on_request]
        keys.update(plain if plain and not everything else _NAMES[name])
    if not keys:
        raise ValueError("no ops to generate: name at least one")
    return [description for key, description in DESCRIPTIONS.items() if key in keys]
