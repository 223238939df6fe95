"""What the runner and lavapipe are asked to execute, and what they answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.ir.attributes import storage_width
from verify.ir.errors import Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import DEFAULT_VERSION
from verify.ir.types import (
    INDEX,
    FloatType,
    IntType,
    TensorType,
    Type,
    lane_count,
    lane_types,
    nested_types,
)

RUNNER, LAVAPIPE = f"mlir-runner-{DEFAULT_VERSION}", "lavapipe"

_MAX_LANES = 4096

Rows = list[list[int]]
"""For each call, the bits of every lane of every argument or result, in row-major order."""


@dataclass(frozen=True)
class Calls:
    """A function to execute. Running it gives `Rows`, or the reason why it did not run."""

    placed: Placed
    inputs: Rows
    index_width: int = 64


def width_of(scalar: Type, index_width: int) -> int:
    return index_width if scalar == INDEX else storage_width(scalar)


def lanes_of(types: Sequence[Type]) -> list[Type]:
    """The scalars of a signature. Raises `Unsupported` where they cannot be listed."""
    for type in types:
        dynamic = any(isinstance(t, TensorType) and not t.is_static for t in nested_types(type))
        lanes = () if dynamic or lane_count(type) > _MAX_LANES else lane_types(type)
        if not lanes or not all(isinstance(t, IntType | FloatType) or t == INDEX for t in lanes):
            raise Unsupported(f"a value of the type {type}")
    return [lane for type in types for lane in lane_types(type)]
