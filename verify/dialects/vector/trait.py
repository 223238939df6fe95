"""The attributes of `vector.contract`.

Its custom syntax gathers them in one dictionary, perhaps an alias, before the operands. Each of
them reads its own entry there and writes its own part.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from verify.dialects.forms import FASTMATH
from verify.dialects.vector.kinds import Kind
from verify.ir.affine import AffineMap, Dim
from verify.ir.attributes import Attribute, Opaque, spell
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Attr
from verify.records import frozen

_KEYS = ("indexing_maps", "iterator_types", "fastmath", "kind")


@frozen
class _Entry(Attr):
    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        start, trait, key = reader.end, reader.attribute(), self.keys[0]
        if not isinstance(trait, Mapping):
            raise IllTyped("needs a dictionary before its operands")
        if others := trait.keys() - _KEYS:
            raise Unsupported(f"the attribute '{min(others)}' of vector.contract")
        if key != _KEYS[-1]:
            reader.move(start)
        return self.decode(trait[key]) if key in trait else self.default

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        key = self.keys[0]
        entry = f"{key} = {self.inline(value, version)}"
        return ("{" if key == _KEYS[0] else ", ") + entry + ("}" if key == _KEYS[-1] else "")

    def inline(self, value: Any, version: int) -> str:
        return self.encode(value, version)

    def items(self, written: Attribute) -> tuple[Attribute, ...]:
        if not isinstance(written, tuple):
            raise IllTyped(f"needs an array as '{self.keys[0]}'")
        return written


class _Maps(_Entry):
    """For each operand, the loop that indexes each of its axes."""

    def decode(self, written: Attribute) -> tuple[tuple[int, ...], ...]:
        parsed = [_projection(item) for item in self.items(written)]
        maps = tuple(axes for _, axes in parsed)
        loops = len({loop for axes in maps for loop in axes})
        require(all(count == loops for count, _ in parsed), "needs maps that use the same loops")
        return maps

    def encode(self, value: Any, version: int) -> str:
        loops = len({loop for axes in value for loop in axes})
        return spell(tuple(AffineMap(loops, 0, tuple(map(Dim, axes))) for axes in value))


def _projection(written: Attribute) -> tuple[int, tuple[int, ...]]:
    """The number of a map's inputs, and those that it selects."""
    if isinstance(written, AffineMap) and not written.symbols:
        axes = tuple(axis for axis in written.axes if axis is not None)
        if len(set(axes)) == len(written.results):
            return written.dims, axes
    raise IllTyped(f"needs a projected permutation, not {spell(written)}")


class _Iterators(_Entry):
    def decode(self, written: Attribute) -> tuple[str, ...]:
        words = [item.body if isinstance(item, Opaque) else item for item in self.items(written)]
        require(all(word in ("parallel", "reduction") for word in words), "has an unknown iterator")
        return tuple(map(str, words))

    def encode(self, value: Any, version: int) -> str:
        if version < 16:
            return spell(value)
        return spell(tuple(Opaque("#vector.iterator_type", word) for word in value))

    def inline(self, value: Any, version: int) -> str:
        return spell(value)


class _Kind(_Entry, Kind):
    """Placed as an entry, and valued as a kind."""


class _Fastmath(_Entry):
    def decode(self, written: Attribute) -> frozenset[str]:
        return FASTMATH.decode(written)

    def encode(self, value: Any, version: int) -> str:
        return FASTMATH.encode(value, version)

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return super().write(value, version, operands) if value else ""


TRAIT = (
    _Maps("maps", keys=_KEYS[:1]),
    _Iterators("iterators", keys=_KEYS[1:2]),
    _Fastmath("fastmath", frozenset(), keys=_KEYS[2:3], since=24),
    _Kind("kind", "add", keys=_KEYS[3:]),
)
