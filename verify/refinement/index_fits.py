"""The assumption `index-fits`, as a condition on the inputs."""

from collections.abc import Iterator, Sequence
from typing import Any

from verify.ir.types import INDEX, FloatType, TensorType, Type, lane_types, nested_types
from verify.semantics.interpreter import Run
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor, is_listed
from verify.terms.term import Term, all_of, any_of


def holds(narrow: Run, wide: Sequence[Run], places: Sequence[Index]) -> Term:
    """That the source computes the same as one of the runs with a 64-bit index.

    An index has no sign, so there is one such run for each extension. With only the signed one,
    every input on which a signed and an unsigned op differ would be assumed away. `places` are
    where to look at a tensor that is not listed.
    """
    return any_of(all_of(_agreement(narrow, each, places)) for each in wide)


def _agreement(narrow: Run, wide: Run, places: Sequence[Index]) -> Iterator[Term]:
    m = wide.machine
    for ours, theirs in zip((narrow, *narrow.calls), (wide, *wide.calls), strict=True):
        for op in ours.function.walk():
            if any(INDEX in nested_types(value.type) for value in op.operands + op.results):
                for x in op.results:
                    yield from _same(m, ours.values[x], theirs.values[x], x.type, places)
    yield from (~event.condition for event in m.record.undefined_behaviour)


def _same(m: Machine, ours: Any, theirs: Any, type: Type, places: Sequence[Index]) -> list[Term]:
    if not isinstance(type, TensorType):
        return _same_lanes(m, ours, theirs, type) if isinstance(ours, tuple) else []
    assert isinstance(ours, Tensor) and isinstance(theirs, Tensor)
    if is_listed(type):
        return _same_lanes(m, ours.lanes(type.shape), theirs.lanes(type.shape), type)
    return [
        ~ours.contains(place) | same
        for place in places
        if len(place) == len(type.shape)
        for same in _same_lanes(
            m,
            ours.at(place),
            theirs.at(tuple(x.zext(m.setup.index_width) for x in place)),
            type.element,
        )
    ]


def _same_lanes(m: Machine, ours: Lanes, theirs: Lanes, type: Type) -> list[Term]:
    return [
        a.poison | b.poison | m.extend_index(a.bits, b.bits.width).eq(b.bits)
        for a, b, scalar in zip(ours, theirs, lane_types(type), strict=True)
        if not isinstance(scalar, FloatType)
    ]
