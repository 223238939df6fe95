"""The attributes of slices and reshapes, which tensors and memrefs share."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from verify.ir.attributes import Attribute
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers, Mixed
from verify.ir.text.syntax import Attr
from verify.ir.types import DYNAMIC
from verify.records import frozen
from verify.terms.term import Term

Groups = Sequence[Sequence[int]]


@frozen
class Sizes(Mixed):
    """Up to version 15, a dictionary marks a dynamic size with -1."""

    def decode(self, written: Attribute) -> tuple[int, ...]:
        return tuple(DYNAMIC if size == -1 else size for size in super().decode(written))

    def encode(self, value: Any, version: int) -> str:
        return super().encode([-1 if n == DYNAMIC and version < 16 else n for n in value], version)


BOUNDS = tuple(
    kind(name, keys=(f"static_{name}",), dense_since=16)
    for kind, name in ((Mixed, "offsets"), (Sizes, "sizes"), (Mixed, "strides"))
)


def dynamic_counts(op: Operation) -> list[int]:
    return [op[attr.name].count(DYNAMIC) for attr in BOUNDS]


class _Groups(Attr):
    """`[[0, 1], [2]]`"""

    def decode(self, written: Attribute) -> Groups:
        if not isinstance(written, tuple):
            raise IllTyped(f"'{self.name}' must be an array of arrays")
        return tuple(map(Integers(self.name).decode, written))

    def encode(self, value: Any, version: int) -> str:
        return str([list(group) for group in value])


GROUPS = _Groups("reassociation")
OUTPUT_SHAPE = Mixed("output_shape", None, ("static_output_shape",), 19, dense_since=19)


def require_groups(groups: Groups, few: Sequence[int], many: Sequence[int]) -> None:
    """Each of the `few` sizes is the product of a group of the `many`."""
    axes = [axis for group in groups for axis in group]
    covers = axes == list(range(len(many))) if few else set(many) <= {1, DYNAMIC}
    require(len(groups) == len(few) and all(groups) and covers, "has groups that do not fit")
    for size, group in zip(few, groups, strict=True):
        parts = [many[axis] for axis in group]
        require(DYNAMIC in (size, *parts) or size == prod(parts), f"cannot make {size} of {parts}")


def inferred_sizes(groups: Groups, few: Sequence[Term], many: Sequence[int]) -> Iterator[Term]:
    """The dynamic sizes of an expansion before version 19: what a group's other sizes leave."""
    for size, group in zip(few, groups, strict=True):
        parts = [many[axis] for axis in group]
        if parts.count(DYNAMIC) > 1:
            raise Unsupported("expanding into several dynamic sizes that are not given")
        if DYNAMIC in parts:
            yield size.udiv(prod(part for part in parts if part != DYNAMIC))
