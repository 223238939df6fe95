"""Reading and writing the elements of a memref or a tensor, each under a guard."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation
from verify.ir.types import MemRefType, TensorType, Type
from verify.semantics.lanes import Lane, Lanes, parts
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor
from verify.semantics.views import View, indices
from verify.terms.term import FALSE, TRUE, Term, all_of, any_of

Base = View | Tensor

MAX_MASKED_LANES = 8192


class Place(NamedTuple):
    """An element. Where the guard does not hold there is no access, whatever the index."""

    guard: Term
    at: Index


def base_type(type: Type) -> MemRefType | TensorType:
    if not isinstance(type, MemRefType | TensorType):
        raise IllTyped(f"needs a memref or a tensor, not {type}")
    return type


def require_written(op: Operation, base: Type) -> None:
    """A write to a tensor gives the new tensor."""
    expected = [base] if isinstance(base, TensorType) else []
    require([result.type for result in op.results] == expected, f"has wrong results for a {base}")


def guards(m: Machine, mask: Lanes) -> list[Term]:
    """Each lane decides on an access, as a branch would."""
    if len(mask) > MAX_MASKED_LANES:
        raise Unsupported(f"a masked access of over {MAX_MASKED_LANES:,} lanes")
    lanes = list(map(m.use, mask))
    m.undefined_if(any_of(lane.poison for lane in lanes), "a mask that is poison")
    return [lane.bits for lane in lanes]


def start_of(m: Machine, operands: Iterable[Lanes], accesses: Term) -> Index:
    start, poison = indices(m, operands)
    m.undefined_if(poison & accesses, "an index that is poison")
    return start


def _require_inside(m: Machine, tensor: Tensor, places: Sequence[Place]) -> None:
    outside = (guard & ~tensor.contains(index) for guard, index in places)
    m.undefined_if(any_of(outside), "an index out of range")


def read(m: Machine, base: Base, places: Sequence[Place], otherwise: Sequence[Lanes] = ()) -> Lanes:
    """The elements, or where a guard does not hold, the one of the same number in `otherwise`."""
    if isinstance(base, Tensor):
        _require_inside(m, base, places)
    lanes: list[Lane] = []
    for number, (guard, index) in enumerate(places):
        m.budget.spend()
        found: Lanes = ()
        if guard is not FALSE:
            found = base.at(index) if isinstance(base, Tensor) else base.load(m, index, guard)
        lanes += found if guard is TRUE else m.select(guard, found, otherwise[number])
    return tuple(lanes)


def write(m: Machine, base: Base, places: Sequence[Place], value: Lanes) -> list[Tensor]:
    """The op's results. A later place wins over an earlier one."""
    pairs = zip(places, parts(value, len(value) // len(places)), strict=True)
    elements = [(guard, index, lanes) for (guard, index), lanes in pairs if guard is not FALSE]
    if isinstance(base, View):
        base.store_each(m, elements)
        return []
    _require_inside(m, base, places)
    tensor = base

    def at(index: Index) -> Lanes:
        m.budget.spend(len(elements) // 16)
        hits = []
        for guard, place, lanes in reversed(elements):
            if not any(map(_differ, index, place)):
                hits.append((guard & all_of(map(Term.eq, index, place)), lanes))
                if hits[-1][0] is TRUE:
                    break
        found = hits.pop()[1] if hits and hits[-1][0] is TRUE else tensor.at(index)
        for here, lanes in reversed(hits):
            found = m.select(here, lanes, found)
        return found

    return [Tensor.of(base.sizes, at)]


def _differ(a: Term, b: Term) -> bool:
    return a is not b and a.value is not None and b.value is not None


def moved(start: Index, steps: Sequence[int | Term]) -> Index:
    """By steps along the last axes."""
    kept = len(start) - len(steps)
    if kept < 0:
        raise Unsupported("a vector with more axes than its memref")
    return start[:kept] + tuple(map(Term.__add__, start[kept:], steps))
