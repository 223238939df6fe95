"""What the vector ops share in their syntax and typing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from verify.ir.errors import IllTyped
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Mixed
from verify.ir.text.syntax import ANY_COUNT, NEWEST, OLDEST, Form, Spelling
from verify.ir.types import Type, VectorType
from verify.records import frozen
from verify.semantics.definition import Dialect, F

Feature = Callable[[Operation], bool]


class ChangingDialect(Dialect):
    """For ops whose forms come and go.

    `later` maps a version to the uses that it first allows, `dropped` to those it first forbids.
    """

    def op(
        self,
        name: str,
        form: Form,
        *,
        later: Mapping[int, Feature] | None = None,
        dropped: Mapping[int, Feature] | None = None,
        **versions: Any,
    ) -> Callable[[F], F]:
        register = super().op(name, form, **versions)
        lacking = [(range(first), uses) for first, uses in (later or {}).items()]
        lacking += [(range(first, NEWEST + 1), uses) for first, uses in (dropped or {}).items()]

        def define(meaning: F) -> F:
            register(meaning)
            eras = (era for each in self.ops[-1].spellings for era in _eras(each, lacking))
            self.ops[-1] = replace(self.ops[-1], spellings=tuple(eras))
            return meaning

        return define


def _eras(spelling: Spelling, lacking: Sequence[tuple[range, Feature]]) -> Iterator[Spelling]:
    """The spelling once for each run of versions that lack the same features, newest first."""

    def lacked(version: int) -> list[Feature]:
        return [uses for versions, uses in lacking if version in versions and not spelling.borrowed]

    def applies(features: list[Feature], op: Operation) -> bool:
        return not any(uses(op) for uses in features) and (not spelling.when or spelling.when(op))

    for features, run in groupby(range(spelling.until, spelling.since - 1, -1), lacked):
        versions = list(run)
        when = partial(applies, features) if features else spelling.when
        yield replace(spelling, since=versions[-1], until=versions[0], when=when)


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
