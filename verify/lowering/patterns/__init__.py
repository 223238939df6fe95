"""The standard patterns, one file for each family of ops."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType

from verify.lowering.pattern import Pattern, by_op
from verify.lowering.patterns import (
    accesses,
    atomics,
    buffers,
    casts,
    control,
    floats,
    integers,
    masked,
    math,
    moves,
    positions,
    reductions,
    reshapes,
    tensors,
    values,
)

_FAMILIES = (
    *(casts, floats, integers, math, moves, positions, reductions, reshapes, tensors, values),
    *(control, buffers, accesses, masked, atomics),
)


@cache
def standard_patterns() -> Mapping[str, Pattern]:
    """By op name."""
    defined = (each for family in _FAMILIES for each in vars(family).values())
    return MappingProxyType(by_op(each for each in defined if isinstance(each, Pattern)))
