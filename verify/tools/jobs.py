"""What the runner and lavapipe are asked to execute, and what they answer."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import NamedTuple

from verify.ir.attributes import storage_width
from verify.ir.errors import Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import DEFAULT_VERSION
from verify.ir.types import (
    INDEX,
    FloatType,
    IntType,
    MemRefType,
    PointerType,
    TensorType,
    Type,
    lane_count,
    lane_types,
    nested_types,
)
from verify.records import frozen

RUNNER, LAVAPIPE = f"mlir-runner-{DEFAULT_VERSION}", "lavapipe"

MARGIN = 256
_MAX_LANES = 4096

Rows = list[list[int]]
"""For each call, the bits of every lane of every argument or result, in row-major order, and then
all the bits of each buffer as one number. A value that `is_sized` has its sizes before its lanes.
"""

FREED, OVERRUN = -1, -2
"""In place of the bits of a buffer that the call has freed, or has written past."""


class BufferArgument(NamedTuple):
    """Where an argument lies: a pointer at the buffer's start, and a memref from bit `start`."""

    buffer: int
    offset: int = 0
    sizes: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    start: int = 0


@frozen
class Calls:
    """A function to execute. Running it gives `Rows`, or the reason why it did not run.

    `buffers` has the length of each in bits. They are packed as the model's are. An argument that
    is a memref or a pointer has no lanes, but the next of the `layouts`. `globals` has the buffer
    of each global that has one, by its symbol. A `wide` run computes with a 64-bit index, whatever
    the width of those in its rows.
    """

    placed: Placed
    inputs: Rows
    index_width: int = 64
    buffers: Sequence[int] = ()
    layouts: Sequence[BufferArgument] = ()
    globals: Mapping[str, int] = field(default_factory=dict)
    wide: bool = False

    @property
    def references(self) -> list[tuple[Type, BufferArgument]]:
        types = (argument.type for argument in self.placed.function.arguments)
        buffered = (type for type in types if isinstance(type, MemRefType | PointerType))
        return list(zip(buffered, self.layouts, strict=True))

    def split(self, row: list[int]) -> tuple[list[int], list[int]]:
        """Its lanes and its buffers."""
        lanes = len(row) - len(self.buffers)
        return row[:lanes], row[lanes:]


def margin(buffer: int) -> bytes:
    """What follows the last word of a buffer, so that an access past its end shows."""
    return bytes([0x55 + buffer % 8]) * MARGIN


def is_sized(type: Type) -> bool:
    """Whether only a run tells how many lanes it has, or they are too many to spell out."""
    if isinstance(type, TensorType):
        return not type.is_static or not 0 < lane_count(type) <= _MAX_LANES
    return isinstance(type, MemRefType)


def width_of(scalar: Type, index_width: int) -> int:
    return index_width if scalar == INDEX else storage_width(scalar)


def lanes_of(types: Sequence[Type]) -> list[Type]:
    """The scalars of a signature. Raises `Unsupported` where they cannot be listed."""
    for type in types:
        sized = any(map(is_sized, nested_types(type)))
        lanes = () if sized or lane_count(type) > _MAX_LANES else lane_types(type)
        if not lanes or not all(isinstance(t, IntType | FloatType) or t == INDEX for t in lanes):
            raise Unsupported(f"a value of the type {type}")
    return [lane for type in types for lane in lane_types(type)]
