"""Swarm testing: a few related ops, types and shapes at a time, so rare combinations come up."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import prod
from random import Random
from typing import NamedTuple

from strategies.chains import Case, draw_chain
from strategies.choices import scaled
from strategies.ops.catalogue import CONSTANTS
from strategies.ops.description import Description
from strategies.scope import Scope
from strategies.types import (
    AGGREGATES,
    COMMON_ELEMENTS,
    COMPOUND_ELEMENTS,
    GRIDS,
    ODD_TENSORS,
    RARE_ELEMENTS,
    ROWS,
    SCALAR,
    STATIC_TENSORS,
    Shape,
    tensor,
    vector,
)

HEADER_SIZE = 4
FEW_OPS = 8
"""Up to so many descriptions make one swarm."""

# Each family's share of the swarms, and the families whose ops it mixes with.
_FAMILIES = {
    "lanes": (20, ("integer", "cast", "float", "reduction", "other")),
    "reduction": (8, ("lanes", "cast", "integer", "float")),
    "integer": (15, ("cast", "lanes", "index", "other")),
    "cast": (10, ("integer", "float", "lanes", "index")),
    "float": (5, ("cast", "math", "integer", "lanes")),
    "math": (7, ("float", "cast", "lanes")),
    "index": (6, ("cast", "integer")),
    "tensor": (7, ("cast", "integer", "lanes", "complex")),
    "complex": (1, ("float", "tensor")),
    "other": (1, ("lanes", "integer", "float")),
    "spirv integer": (7, ("spirv logic", "spirv composite", "spirv cast")),
    "spirv logic": (3, ("spirv integer", "spirv composite")),
    "spirv composite": (3, ("spirv integer", "spirv cast")),
    "spirv cast": (1, ("spirv integer", "spirv composite", "spirv float")),
    "spirv float": (2, ("spirv logic", "spirv cast")),
}

_RESHAPING = {
    f"vector.{name}"
    for name in (
        "broadcast",
        "shape_cast",
        "transpose",
        "extract",
        "insert",
        "extract_strided_slice",
    )
}
_RESHAPING_SHARE, _RESHAPING_OPS = 0.18, 4


def _rows(*lengths: int) -> tuple[Shape, ...]:
    return tuple(map(vector, lengths))


_ELEMENTS = tuple(e for e in COMMON_ELEMENTS for _ in range(10 if e in ("i32", "f32") else 6))
_NATIVE = (*[SCALAR] * 12, *_rows(1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 8, 8, 16))
_AWKWARD = (*_rows(5, 6, 6, 8), vector(), vector(), *ROWS[6:])


@cache
def stock(version: int, constants: int, *, poison: bool, lowerable: bool) -> Scope:
    """Every type, weighted; or just those that SPIR-V has a counterpart for."""
    elements = _ELEMENTS + COMPOUND_ELEMENTS + (() if lowerable else RARE_ELEMENTS)
    vectors = _NATIVE if lowerable else (*_NATIVE, *_AWKWARD, *GRIDS)
    tensors = STATIC_TENSORS[1:12:2] if lowerable else STATIC_TENSORS[::2] + ODD_TENSORS[:2]
    shared = Scope(lowerable=lowerable, version=version, constants=constants, poison=poison)
    shapes = (*vectors, *tensors, *AGGREGATES)
    return replace(shared, elements=elements, shapes=shapes, wider=shared)


class Swarm(NamedTuple):
    ops: Sequence[Description]
    scopes: Sequence[Scope]
    """A program takes one of these."""


def draw_case(
    swarm: Swarm, targets: tuple[str, ...], header: bytes, records: Sequence[bytes], max_ops: int
) -> Case | None:
    """The program that the bytes spell, in another scope or target if none fits in theirs."""
    for scope in dict.fromkeys((scaled(swarm.scopes, header[0]), *swarm.scopes)):
        for target in dict.fromkeys((scaled(targets, header[1]), *targets)):
            if chain := draw_chain(scope, target, swarm.ops, header[2:], records, max_ops):
                return chain.case(targets)
    return None


class Pool:
    """The ops that were asked for, and the swarms that can be made of them."""

    def __init__(
        self, ops: Sequence[Description], version: int, weights: Mapping[str, float] | None = None
    ) -> None:
        given = {op: (weights or {}).get(op.name, 1.0) for op in ops}
        self.ops = [op for op in ops if given[op] > 0] or list(ops)
        self._weights = {
            op: (given[op] if given[op] > 0 else 1.0) * (0.2 if op.name in CONSTANTS else 1.0)
            for op in self.ops
        }
        self._reshaping = [op for op in self.ops if op.name in _RESHAPING and not op.role]
        sizes = Counter(op.family for op in self.ops)
        self._shares = [
            self._weights[op] * _FAMILIES[op.family][0] / sizes[op.family] for op in self.ops
        ]
        dialects = {op.name.partition(".")[0] for op in ops}
        if dialects & {"arith", "spirv"}:
            constants = 5
        else:
            constants = 0 if dialects <= {"vector", "tensor"} and len(ops) <= FEW_OPS else 2
        poison = any(op.name in ("ub.poison", "spirv.Undef") for op in self.ops)
        self.lowerable, self.awkward = (
            stock(version, constants, poison=poison, lowerable=lowerable)
            for lowerable in (True, False)
        )

    def related_ops(self, random: Random) -> list[Description]:
        if len(self.ops) <= FEW_OPS:
            return random.choices(self.ops, list(self._weights.values()), k=64)
        [lead] = random.choices(self.ops, self._shares)
        neighbour = random.choice(_FAMILIES[lead.family][1])
        chosen = [lead]
        for family, counts in ((lead.family, (1, 2, 2, 3, 4)), (neighbour, (0, 0, 1, 2))):
            if members := [op for op in self.ops if op.family == family]:
                weights = [self._weights[op] for op in members]
                chosen += random.choices(members, weights, k=random.choice(counts))
        return chosen

    def mixed(self, ops: Sequence[Description]) -> Swarm:
        """Any types, mostly those that lower."""
        return Swarm(ops, [self.lowerable] * 7 + [self.awkward])

    def _reshaping_swarm(self, random: Random) -> Swarm:
        """A few such ops on small n-D vectors: folders look through each pair of them."""
        shapes = random.choices(
            [shape for shape in (*_rows(1, 2, 3), *GRIDS) if prod(shape.dims) <= 6], k=6
        )
        elements = random.choices(_ELEMENTS, k=1)
        scope = replace(self.awkward, elements=elements, shapes=shapes, wider=self.awkward)
        return Swarm(
            random.sample(self._reshaping, _RESHAPING_OPS),
            [replace(scope, constants=0, poison=False)],
        )

    def swarm(self, random: Random) -> Swarm:
        if (
            len(self.ops) > FEW_OPS
            and len(self._reshaping) >= _RESHAPING_OPS
            and random.random() < _RESHAPING_SHARE
        ):
            return self._reshaping_swarm(random)
        ops = self.related_ops(random)
        if len(self.ops) <= FEW_OPS:
            return self.mixed(ops)
        shaping = ops[0].family in ("lanes", "reduction", "tensor")
        wider = self.awkward if random.random() < (0.55 if shaping else 0.15) else self.lowerable
        shapes = random.choices(wider.shapes, k=4)
        if ops[0].family == "tensor":
            shapes = [SCALAR, tensor(4), *random.choices(STATIC_TENSORS * 2 + ODD_TENSORS, k=3)]
        elif shaping and wider is self.awkward:
            shapes += random.choices(GRIDS, k=3)
        scope = replace(
            wider,
            elements=random.choices(wider.elements, k=3),
            shapes=shapes,
            wider=wider,
            constants=wider.constants * random.choice((0, 1, 1, 2)),
            identities=random.random() < 0.4,
            poison=wider.poison and random.random() < 0.3,
        )
        return Swarm(ops, [scope])
