"""What the vector ops share in their syntax and typing."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.ir.errors import IllTyped
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Mixed
from verify.ir.text.syntax import ANY_COUNT, OLDEST
from verify.ir.types import Type, VectorType
from verify.records import frozen


@frozen
class Renamed(Mixed):
    """Integers that went by the last of their keys before `renamed_in`."""

    renamed_in: int = OLDEST

    def key(self, version: int) -> str:
        return self.keys[0 if version >= self.renamed_in else -1]


def has_zero_rank(op: Operation) -> bool:
    types = (value.type for value in op.operands + op.results)
    return any(isinstance(type, VectorType) and not type.shape for type in types)


def vector(type: Type, ranks: range = ANY_COUNT) -> VectorType:
    """The type, which must be a vector of one of the ranks."""
    if not isinstance(type, VectorType):
        raise IllTyped(f"needs a vector, not {type}")
    if len(type.shape) not in ranks:
        raise IllTyped(f"does not take a vector of rank {len(type.shape)}")
    return type


RANKED = ANY_COUNT[1:]
FLAT = range(1, 2)
AT_MOST_FLAT = range(2)


class Size(NamedTuple):
    """That of one axis. A scalable one has `vscale` times its lanes."""

    lanes: int
    scalable: bool = False


def sizes_of(type: Type) -> tuple[Size, ...]:
    """A scalar has none."""
    if not isinstance(type, VectorType):
        return ()
    return tuple(Size(lanes, axis in type.scalable) for axis, lanes in enumerate(type.shape))


def vector_of(sizes: Sequence[Size], element: Type) -> VectorType:
    scalable = tuple(axis for axis, size in enumerate(sizes) if size.scalable)
    return VectorType(tuple(size.lanes for size in sizes), element, scalable)


def vector_or_scalar(sizes: Sequence[Size], element: Type) -> Type:
    return vector_of(sizes, element) if sizes else element


def fixed_length(type: Type) -> VectorType:
    found = vector(type)
    if found.scalable:
        raise IllTyped(f"does not take the scalable {type}")
    return found


def require_result(op: Operation, expected: Type) -> None:
    for result in op.results:
        if result.type != expected:
            raise IllTyped(f"gives {expected}, not {result.type}")
