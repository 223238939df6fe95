"""Hypothesis strategies for MLIR programs and their parts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from strategies.public import (
        Slice,
        element_types,
        programs,
        shapes,
        slices,
        targets,
        values,
        vector_types,
    )

__all__ = [
    "Slice",
    "element_types",
    "programs",
    "shapes",
    "slices",
    "targets",
    "values",
    "vector_types",
]


def __getattr__(name: str) -> Any:
    """Hypothesis is slow to import, and commands that only check files never need it."""
    if name in __all__:
        return getattr(import_module("strategies.public"), name)
    raise AttributeError(f"module 'strategies' has no attribute '{name}'")
