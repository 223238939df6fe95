"""Buffers as LLVM lays them out, where an element is rounded up to a power of two of bytes."""

from math import prod
from typing import NamedTuple

import numpy as np

from verify.ir.errors import Unsupported
from verify.ir.types import I1, INDEX, MemRefType, Type, VectorType
from verify.tools.jobs import MARGIN, Calls, lanes_of, width_of


class Native(NamedTuple):
    """Of one element: its bits as the model packs it, and for each of LLVM's the one that it is.

    Padding is bit number `packed`, which is zero.
    """

    packed: int = 8
    origins: tuple[int, ...] = tuple(range(8))

    @staticmethod
    def of(element: Type, index_width: int) -> "Native":
        """With a 64-bit index on LLVM's side."""
        lanes = lanes_of([element])
        width = width_of(lanes[0], index_width)
        step = 8 if lanes[0] == I1 else width
        row = element.shape[-1] if isinstance(element, VectorType) and element.shape else 1
        bits = [min(n, width - 1) for n in range(64 if lanes[0] == INDEX else width)]
        size = max(8, 1 << (row * len(bits) - 1).bit_length())
        packed, origins = step * len(lanes), list[int]()
        for first in range(0, len(lanes), row):
            used = [lane * step + bit for lane in range(first, first + row) for bit in bits]
            origins += used + [packed] * (size - len(used))
        return Native() if origins == list(range(packed)) else Native(packed, tuple(origins))

    def byte_at(self, bit: int) -> int:
        if bit % self.packed:
            raise Unsupported("a view that starts within an element")
        return bit // self.packed * len(self.origins) // 8

    def bytes_for(self, length: int) -> int:
        """With the margin."""
        return self._count(length) * len(self.origins) // 8 + MARGIN

    def _count(self, length: int) -> int:
        """Up to the end of the last word, which a target may reach."""
        return -(-(length + -length % 32) // self.packed)

    def spread(self, contents: int, length: int) -> bytes:
        shape = self._count(length), self.packed
        data = contents.to_bytes(-(-prod(shape) // 8), "little")
        if self == Native():
            return data
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=prod(shape), bitorder="little")
        padded = np.pad(bits.reshape(shape), ((0, 0), (0, 1)))
        return np.packbits(padded[:, self.origins], bitorder="little").tobytes()

    def gathered(self, data: bytes, length: int) -> int:
        if self != Native():
            bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
            padded = np.pad(bits.reshape(-1, len(self.origins)), ((0, 0), (0, 1)))
            places = [
                self.origins.index(n) if n in self.origins else -1 for n in range(self.packed)
            ]
            data = np.packbits(padded[:, places], bitorder="little").tobytes()
        return int.from_bytes(data, "little") % (1 << length)


def natives(job: Calls) -> list[Native]:
    """For each buffer. Raises `Unsupported`."""
    uses = [(type, layout.buffer) for type, layout in job.references]
    uses += [(job.placed.symbol(name)["type"], buffer) for name, buffer in job.globals.items()]
    found: dict[int, Native] = {}
    for type, buffer in uses:
        native = Native()
        if isinstance(type, MemRefType):
            native = Native.of(type.element, job.index_width)
        if found.setdefault(buffer, native) != native:
            raise Unsupported(f"one buffer as {type} and under another layout")
    return [found.get(buffer, Native()) for buffer in range(len(job.buffers))]
