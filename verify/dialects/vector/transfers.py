"""`transfer_read` and `transfer_write`: a slice that may be permuted, masked and cut short."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from verify.dialects.changing import ChangingDialect
from verify.dialects.vector.masked import blended
from verify.dialects.vector.places import Base, Place, guards, read, start_of, write
from verify.dialects.vector.transfer_forms import LATER, READ, WRITE, Transfer, mask_sizes
from verify.ir.traits import Trait
from verify.ir.types import lane_count
from verify.semantics.lanes import Lanes, gather, grid
from verify.semantics.machine import Machine
from verify.semantics.tensors import Tensor
from verify.semantics.views import View
from verify.terms.term import TRUE, Term, all_of, any_of

dialect = ChangingDialect(traits=frozenset({Trait.SPECULATABLE}))
op = dialect.op


def _switches(m: Machine, mask: Sequence[Lanes]) -> list[Term]:
    """For each element of the slice in memory, whether the masks let it be accessed."""
    on = [TRUE] * prod(size.lanes for size in mask_sizes(m.op))
    for lanes in (*mask, *([m.masking.lanes] if m.masking else [])):
        on = list(map(Term.__and__, on, guards(m, lanes)))
    return on


def _places(m: Machine, base: Base, index: Sequence[Lanes], on: list[Term]) -> list[Place]:
    """In the order of memory. Only an axis that is not `in_bounds` may run past the end."""
    transfer, accesses = Transfer.of(m.op), any_of(on)
    start = start_of(m, index, accesses)
    dims = sorted(dim for dim in transfer.map.axes if dim is not None)
    flags = zip(
        transfer.map.axes, m["in_bounds"] or [False] * len(transfer.vector.shape), strict=False
    )
    open_ended = [dim for dim, flag in flags if dim is not None and not flag]
    m.undefined_if(accesses & any_of(start[x].is_negative for x in dims), "a negative index")
    lengths = {
        dim: transfer.vector.shape[axis] for dim, axis in zip(dims, transfer.order, strict=True)
    }
    if m.is_source:  # A compiler may count on the end to fit, as when it splits the transfer.
        wraps = any_of((start[dim] + lengths[dim]).is_negative for dim in open_ended)
        m.undefined_if(accesses & wraps, "a slice past the largest index")
        if isinstance(base, View):  # Its sizes say where the end is.
            m.undefined_if(accesses & base.buffer.poison, "an address that is poison")
    ranges = map(range, lengths.values())
    places = []
    broken: list[Term] = []
    for guard, steps in zip(on, product(*ranges), strict=True):
        m.budget.spend()
        at = list(start)
        for dim, step in zip(dims, steps, strict=True):
            at[dim] += step
        inside = list(map(Term.ult, at, base.sizes))
        places.append(Place(guard & all_of(inside[dim] for dim in open_ended), tuple(at)))
        if open_ended:
            broken += (guard & ~fits for dim, fits in enumerate(inside) if dim not in open_ended)
    m.undefined_if(any_of(dict.fromkeys(broken)), "an access out of bounds")
    return places


def _in_memory(transfer: Transfer) -> Any:
    """For each of the vector's elements, the number of its place."""
    order, shape = transfer.order, transfer.vector.shape[: len(transfer.map.results)]
    numbers = grid([shape[axis] for axis in order]).transpose(np.argsort(order))
    numbers = numbers.reshape([size if axis in order else 1 for axis, size in enumerate(shape)])
    return np.broadcast_to(numbers, shape).ravel()


def _rearranged(lanes: Lanes, count: int, numbers: Any) -> Lanes:
    """The lanes make `count` elements."""
    return gather(lanes, grid((count, len(lanes) // count))[numbers])


@op("vector.transfer_read", READ, later=LATER)
def transfer_read(m: Machine, base: Base, *operands: Lanes) -> Lanes:
    index, (padding, *mask) = operands[: len(base.sizes)], operands[len(base.sizes) :]
    places, numbers = _places(m, base, index, _switches(m, mask)), _in_memory(Transfer.of(m.op))
    lanes = read(m, base, places, [tuple(map(m.use, padding))] * len(places))
    lanes = _rearranged(m.spread(lanes, lane_count(m.op.type)), len(places), numbers)
    if m.masking and m.masking.passthru:
        on = gather(m.masking.lanes, np.repeat(numbers, len(padding)))
        return blended(m, on, lanes, m.masking.passthru)
    return lanes


@op("vector.transfer_write", WRITE, later=LATER)
def transfer_write(m: Machine, value: Lanes, base: Base, *operands: Lanes) -> list[Tensor]:
    index, mask = operands[: len(base.sizes)], operands[len(base.sizes) :]
    places, numbers = _places(m, base, index, _switches(m, mask)), _in_memory(Transfer.of(m.op))
    return write(m, base, places, _rearranged(value, len(places), np.argsort(numbers)))
