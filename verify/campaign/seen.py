"""The programs that a campaign has counted, at 8 bytes each."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

_HASH = np.dtype("<u8")
_SKETCH_BITS = 2**23


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


def probably_in(sketch: bytes, hash: int) -> bool:
    byte, bit = divmod(hash % _SKETCH_BITS, 8)
    return bool(sketch) and bool(sketch[byte] >> bit & 1)


class Seen:
    """`unsaved` holds the hashes that follow the first `saved_bytes` of the stored ones."""

    def __init__(self, stored: bytes) -> None:
        self._sorted = np.empty(0, _HASH)
        self._sketch = np.zeros(_SKETCH_BITS // 8, np.uint8)
        self.unsaved = b""
        self.add(np.frombuffer(stored[: len(stored) // 8 * 8], _HASH).tolist())
        self.saved_bytes, self.unsaved = len(self.unsaved), b""

    def holds(self, hashes: Sequence[int]) -> list[bool]:
        asked = np.array(hashes, _HASH)
        first, last = (np.searchsorted(self._sorted, asked, side) for side in ("left", "right"))
        return (first < last).tolist()

    def add(self, hashes: Sequence[int]) -> None:
        new = np.sort(np.array(hashes, _HASH))
        self._sorted = np.insert(self._sorted, np.searchsorted(self._sorted, new), new)
        np.bitwise_or.at(self._sketch, new % _SKETCH_BITS // 8, (1 << new % 8).astype(np.uint8))
        self.unsaved += new.tobytes()

    def sketch(self) -> bytes:
        """A summary of fixed size, for `probably_in`."""
        return self._sketch.tobytes()
