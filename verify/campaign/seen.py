"""The programs that a campaign has counted, at 8 bytes each."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_HASH = np.dtype("<u8")
_SKETCH_BITS = 2**23
_SKETCHED = 2**20  # More would fill the sketch, and the programs that recur most come early.
_MAX_RECENT = 2**16  # They are kept apart, since an insertion copies a whole array.


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


def probably_in(sketch: bytes, hash: int) -> bool:
    byte, bit = divmod(hash % _SKETCH_BITS, 8)
    return bool(sketch) and bool(sketch[byte] >> bit & 1)


def _among(ordered: Hashes, asked: Hashes) -> NDArray[np.bool_]:
    return np.searchsorted(ordered, asked, "left") < np.searchsorted(ordered, asked, "right")


def _merged(ordered: Hashes, more: Hashes) -> Hashes:
    return np.insert(ordered, np.searchsorted(ordered, more), more)


class Seen:
    """`unsaved` holds the hashes that follow the first `saved_bytes` of the stored ones."""

    def __init__(self, stored: bytes) -> None:
        hashes = np.frombuffer(stored, _HASH, len(stored) // 8)
        self._older, self._recent = np.sort(hashes), np.empty(0, _HASH)
        self._sketch = np.zeros(_SKETCH_BITS // 8, np.uint8)
        self._mark(hashes[:_SKETCHED])
        self.saved_bytes, self.unsaved = hashes.nbytes, b""

    def holds(self, hashes: Sequence[int]) -> list[bool]:
        asked = np.array(hashes, _HASH)
        return (_among(self._older, asked) | _among(self._recent, asked)).tolist()

    def add(self, hashes: Sequence[int]) -> None:
        new = np.array(hashes, _HASH)
        self._mark(new[: max(_SKETCHED - len(self._older) - len(self._recent), 0)])
        self._recent = _merged(self._recent, np.sort(new))
        if len(self._recent) > _MAX_RECENT:
            self._older, self._recent = _merged(self._older, self._recent), np.empty(0, _HASH)
        self.unsaved += new.tobytes()

    def _mark(self, new: Hashes) -> None:
        np.bitwise_or.at(self._sketch, new % _SKETCH_BITS // 8, (1 << new % 8).astype(np.uint8))

    def sketch(self) -> bytes:
        """A summary of fixed size, for `probably_in`."""
        return self._sketch.tobytes()
