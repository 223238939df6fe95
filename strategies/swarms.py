"""Swarm testing: a few related ops, types and shapes at a time, so rare combinations come up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import mean
from typing import NamedTuple, TypeVar

from strategies.draft import is_constant
from strategies.drawing import Drawing
from strategies.kin import KIN, SMALL_GRIDS, Kin
from strategies.ops.catalogue import DESCRIPTIONS
from strategies.ops.description import Description
from strategies.scope import Scope
from strategies.types import (
    AGGREGATES,
    BUFFERS,
    COMMON_ELEMENTS,
    COMPOUND_ELEMENTS,
    GRIDS,
    ODD_BUFFERS,
    ODD_TENSORS,
    RARE_ELEMENTS,
    ROWS,
    SCALABLE,
    SCALAR,
    STATIC_TENSORS,
    Shape,
    tensor,
    vector,
)

T = TypeVar("T")

_FEW_OPS = 8
"""Up to so many descriptions make one swarm."""

# Each family's share of the swarms, and the families whose ops it mixes with.
_FAMILIES = {
    "lanes": (14, ("integer", "cast", "float", "reduction", "other")),
    "reduction": (8, ("lanes", "cast", "integer", "float")),
    "integer": (10, ("cast", "lanes", "index", "other")),
    "cast": (8, ("integer", "float", "lanes", "index")),
    "float": (5, ("cast", "math", "integer", "lanes")),
    "math": (7, ("float", "cast", "lanes")),
    "index": (6, ("cast", "integer")),
    "tensor": (7, ("cast", "integer", "lanes", "complex", "reshaping")),
    "complex": (1, ("float", "tensor")),
    "other": (1, ("lanes", "integer", "float")),
    "spirv integer": (7, ("spirv logic", "spirv composite", "spirv cast")),
    "spirv logic": (3, ("spirv integer", "spirv composite")),
    "spirv composite": (3, ("spirv integer", "spirv cast")),
    "spirv cast": (1, ("spirv integer", "spirv composite", "spirv float")),
    "spirv float": (2, ("spirv logic", "spirv cast")),
    "structure": (14, ("integer", "integer", "access", "access", "cast", "transfer", "tensor")),
    "parallel": (3, ("integer", "access", "structure", "tensor")),
    "branch": (4, ("integer", "access", "structure", "cast")),
    "access": (9, ("view", "view", "integer", "cast", "structure", "transfer")),
    "view": (6, ("access", "access", "transfer")),
    "transfer": (11, ("view", "access", "lanes", "lanes", "structure", "tensor")),
    "scalable": (2, ("integer", "access")),
    "reshaping": (4, ("tensor", "tensor", "transfer", "integer")),
    "affine": (8, ("integer", "access", "view", "structure")),
    "linalg": (3, ("integer", "access", "view", "cast", "float")),
    "spirv flow": (2, ("spirv integer", "spirv logic", "spirv composite")),
    "kernel": (20, ("access", "integer", "structure", "cast", "float")),
}
_IN_A_KERNEL = (
    *[("memref.load", "index")] * 5,
    *(("memref.load", "value"), ("memref.store", "value"), ("scf.if", "")),
    *(("arith.addi", ""), ("arith.muli", ""), ("arith.addf", "")),
)

_KIN_IN_16 = 8


def _rows(*lengths: int) -> tuple[Shape, ...]:
    return tuple(map(vector, lengths))


_ELEMENTS = tuple(e for e in COMMON_ELEMENTS for _ in range(10 if e in ("i32", "f32") else 6))
_STORED = (*_ELEMENTS, *("i8", "i4") * 5, "i2", "i2", "vector<4xf32>", "vector<2xi32>")
_NATIVE = (*[SCALAR] * 12, *_rows(1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 8, 8, 16))
_AWKWARD = (*_rows(5, 6, 6, 8), vector(), vector(), *ROWS[6:])


@cache
def stock(version: int, constants: int, *, poison: bool, lowerable: bool) -> Scope:
    """Every type, weighted; or just those that SPIR-V has a counterpart for."""
    elements = (
        _ELEMENTS + COMPOUND_ELEMENTS + (() if lowerable else (*RARE_ELEMENTS, "bf16", "bf16"))
    )
    vectors = _NATIVE if lowerable else (*_NATIVE, *_AWKWARD, *GRIDS)
    tensors = STATIC_TENSORS[1:12:2] if lowerable else STATIC_TENSORS[::2] + ODD_TENSORS[:2]
    buffers = BUFFERS if lowerable else BUFFERS + ODD_BUFFERS
    shared = Scope(lowerable=lowerable, version=version, constants=constants, poison=poison)
    shapes = (*vectors, *tensors, *AGGREGATES, *buffers, *SCALABLE)
    return replace(shared, elements=elements, shapes=shapes, wider=shared)


class Swarm(NamedTuple):
    ops: Sequence[Description]
    scopes: Sequence[Scope]
    """A program takes one of these."""
    kernels: bool = False
    goal: Sequence[Description] = ()
    """A program ends with one of these, if one fits."""

    def mostly_of(self, element: str) -> "Swarm":
        """Whether SPIR-V has that element or not."""
        scopes = [
            replace(x, elements=(*[element] * 4, *x.elements[:2]), lowerable=False)
            for x in self.scopes
        ]
        return self._replace(scopes=scopes)


def _some(drawing: Drawing, options: Sequence[T], count: int) -> list[T]:
    return [drawing.among(options) for _ in range(count)]


class Pool:
    """The ops that were asked for, and the swarms that can be made of them."""

    def __init__(
        self, ops: Sequence[Description], version: int, weights: Mapping[str, float] | None = None
    ) -> None:
        ops = [op for op in ops if op.since <= version] or ops
        given = {op: (weights or {}).get(op.name, 1.0) for op in ops}
        self.ops = [op for op in ops if given[op] > 0] or list(ops)
        self._weights = {
            op: (given[op] or 1.0) * (0.2 if is_constant(op.name) else 1.0) for op in self.ops
        }
        self._named: dict[str, list[Description]] = defaultdict(list)
        self._members: dict[str, list[Description]] = defaultdict(list)
        for op in self.ops:
            self._members[op.family].append(op)
            self._named[op.name].append(op)
        present = (kin._replace(ops=tuple(filter(self._named.get, kin.ops))) for kin in KIN)
        self._kin = [kin for kin in present if len(kin.ops) > 1]
        self._shares = [
            _FAMILIES[family][0] * sum(map(self._weights.__getitem__, members)) / len(members)
            for family, members in self._members.items()
        ]
        self._kin_shares = [kin.share * mean(map(self._weight, kin.ops)) for kin in self._kin]
        # Few kin among many other ops would take too much.
        share = sum(self._kin_shares) / sum(self._shares)
        self._kin_in_16 = 0 if "kernel" in self._members else min(round(32 * share), _KIN_IN_16)
        dialects = {op.name.partition(".")[0] for op in ops}
        if dialects & {"arith", "spirv"}:
            constants = 5
        else:
            constants = 0 if dialects <= {"vector", "tensor"} and len(ops) <= _FEW_OPS else 2
        poison = any(op.name in ("ub.poison", "spirv.Undef") for op in self.ops)
        self.lowerable, self.awkward = (
            stock(version, constants, poison=poison, lowerable=lowerable)
            for lowerable in (True, False)
        )
        self.any_types = [self.lowerable] * 7 + [self.awkward]
        self._is_one_swarm = len(self.ops) <= _FEW_OPS and len({op.spirv for op in self.ops}) == 1
        self._is_one_swarm &= "kernel" not in self._members

    def _weight(self, name: str) -> float:
        return self._weights[self._named[name][0]]

    def _of(self, drawing: Drawing, family: str, count: int) -> list[Description]:
        members = self._members.get(family, [])
        weights = [self._weights[op] for op in members]
        return [drawing.weighted(members, weights) for _ in range(count if members else 0)]

    def _related_ops(self, drawing: Drawing) -> list[Description]:
        family = drawing.weighted(list(self._members), self._shares)
        ops = self._of(drawing, family, drawing.among((1, 2, 2, 3, 3, 4, 5)))
        neighbours = [name for name in _FAMILIES[family][1] if name in self._members]
        counts = (0, 1, 2, 2, 3) if ops[0].on_request else (0, 0, 1, 2)
        for _ in range(drawing.among(counts) if neighbours else 0):
            ops += self._of(drawing, drawing.among(neighbours), 1)
        if family == "kernel":
            ops += [DESCRIPTIONS[key] for key in _IN_A_KERNEL]
        return ops

    def _kin_swarm(self, drawing: Drawing) -> Swarm:
        """Their operands are often constants, or results of each other."""
        kin = drawing.weighted(self._kin, self._kin_shares)
        names, leads = list(kin.ops), [name for name in kin.ops if name in kin.leads]
        ops: list[Description] = []
        for _ in range(min(drawing.among((2, 2, 3, 4)), len(names))):
            options = names if ops else leads or names
            names.remove(name := drawing.weighted(options, list(map(self._weight, options))))
            ops += self._named[name] * (1 if ops else 2)
        return Swarm(ops, [self._kin_types(drawing, kin)])

    def _kin_types(self, drawing: Drawing, kin: Kin) -> Scope:
        constants, producers = drawing.among(((0, 48), (0, 24), (4, 12), (10, 2), (12, 0)))
        return replace(
            self.awkward,
            elements=_some(drawing, kin.elements, 3),
            shapes=_some(drawing, kin.shapes, 5),
            wider=replace(self.awkward, elements=kin.elements, shapes=kin.shapes),
            constants=constants if self.awkward.constants else 0,
            producers=producers,
            identities=drawing.one_in(3),
            poison=False,
        )

    def _types(self, drawing: Drawing, lead: Description) -> Scope:
        shaping = lead.family in ("lanes", "reduction", "tensor", "reshaping", "transfer", "view")
        awkward = drawing.below(20) >= (9 if shaping else 17) and lead.family != "kernel"
        wider = self.awkward if awkward else self.lowerable
        elements = wider.elements
        if lead.family in ("tensor", "reshaping"):
            odd = ODD_TENSORS * (4 if lead.on_request else 1)
            shapes = [SCALAR, tensor(4), *_some(drawing, STATIC_TENSORS * 2 + odd, 3)]
        elif lead.on_request and not lead.spirv:
            elements = _STORED if lead.family in ("access", "view", "transfer") else _ELEMENTS
            vectors = SMALL_GRIDS if awkward else _rows(1, 2, 3, 4, 4)
            buffers = [shape for shape in wider.shapes if shape.kind == "memref"]
            shapes = [*[SCALAR] * 4, *_some(drawing, vectors, 2), *_some(drawing, buffers, 3)]
        else:
            plain = [shape for shape in wider.shapes if shape.kind not in ("memref", "scalable")]
            shapes = _some(drawing, plain, 4)
            shapes += _some(drawing, GRIDS, 3 if shaping and awkward else 0)
        return replace(
            wider,
            elements=_some(drawing, elements, 3),
            shapes=shapes,
            wider=wider,
            constants=wider.constants * drawing.among((0, 1, 1, 2, 2)),
            identities=drawing.below(5) > 2,
            poison=wider.poison and drawing.one_in(3),
        )

    def swarm_around(self, drawing: Drawing, names: Sequence[str]) -> Swarm:
        """The first op takes what the others give. Where there are none, its kin stand in."""
        if not (goal := self._named.get(names[0])):
            return self.swarm(drawing)
        named = [name for name in names[1:] if name in self._named]
        constants = list(filter(is_constant, named))
        if not drawing.one_in(4):  # Mostly they are further operands, which need no step.
            named = [name for name in named if name not in constants]
        circles = [kin for kin in self._kin if names[0] in kin.ops]
        closest = [kin for kin in circles if not set(named).isdisjoint(kin.ops)] or circles
        kin = drawing.among(closest) if closest and not drawing.one_in(4) else None
        ops = [op for name in _some(drawing, named, 2 * len(named)) for op in self._named[name]]
        for _ in range(drawing.among((0, 0, 0, 1) if named else (0, 0, 1, 1, 2))):
            if kin:
                ops += self._named[drawing.among(kin.ops)]
            else:
                families = goal[0].family, *_FAMILIES[goal[0].family][1]
                ops += self._of(drawing, drawing.among(families), 1)
        ops += goal if not ops or drawing.one_in(3) else ()
        scope = self._kin_types(drawing, kin) if kin else self._types(drawing, goal[0])
        if (constants or drawing.one_in(3)) and self.awkward.constants:
            scope = replace(
                scope,
                constants=drawing.among((12, 12, 16)),
                producers=2,
                identities=drawing.one_in(2),
            )
        elif named and drawing.one_in(2):  # Many patterns look for like ops behind all operands.
            scope = replace(scope, constants=min(scope.constants, 1), producers=96)
        is_kernel = goal[0].family == "kernel"
        # Some patterns look at the users of their op.
        if is_kernel or goal[0].starts or drawing.one_in(4):
            return Swarm([*ops, *goal], [scope], is_kernel)
        return Swarm(ops, [scope], goal=goal)

    def swarm(self, drawing: Drawing) -> Swarm:
        if self._is_one_swarm:
            most = max(self._weights.values())
            rounds = (n / 8 * most for n in range(8 if len(set(self._weights.values())) > 1 else 1))
            ops = [op for least in rounds for op in self.ops if self._weights[op] > least]
            return Swarm(ops, self.any_types)
        if self._kin_in_16 and drawing.below(16) < self._kin_in_16:
            return self._kin_swarm(drawing)
        ops = self._related_ops(drawing)
        return Swarm(ops, [self._types(drawing, ops[0])], kernels=ops[0].family == "kernel")
