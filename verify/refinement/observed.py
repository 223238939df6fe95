"""The memory that a caller can see, compared as results are.

Both sides start with the same contents, so it is enough to look where either has written.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from verify.ir.types import I1, I8, MemRefType, lane_types
from verify.refinement.questions import Compared, compare_values
from verify.refinement.signature import Argument, Link
from verify.refinement.watched import Cells, Identity, Liveness, Watched
from verify.semantics import fills, storage, writes
from verify.semantics.allocations import cell_type
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.interpreter import Run
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation
from verify.semantics.recasts import Reference, is_reference, recast
from verify.semantics.tensors import Index, every_index
from verify.semantics.views import View
from verify.semantics.writes import CellNumber, Fill
from verify.terms.term import FALSE, TRUE, Term, any_of, ite


def watched(source: Run, target: Run, arguments: Sequence[Argument]) -> list[Watched]:
    left, right = source.machine, target.machine
    if not (left.record.globals or right.record.globals or any([x.own for x in arguments])):
        return []
    found = []
    can_free = any(isinstance(x.type, MemRefType) for x in target.function.arguments)
    for number, (value, argument) in enumerate(
        zip(source.function.arguments, arguments, strict=True)
    ):
        if argument.own:
            [(_, allocation)] = argument.own.buffer.options
            allocation.may_stay |= not can_free  # SPIR-V has no op that frees a pointer.
            name = f"%{value.name or number}"
            found.append(Watched(name, value.type, allocation, cell_type(left, value.type)))
    for name, type in (right.record.globals | left.record.globals).items():
        allocation = left.record.named.get(name) or right.record.named[name]
        theirs_only = name[0] == "@" and name[1:] not in left.placed.modules[-1].other_named
        if allocation.scalar and not theirs_only:
            found.append(Watched(name, type, allocation, allocation.scalar))
    return [each._replace(places=_written(left, right, each)) for each in found]


def _written(left: Machine, right: Machine, buffer: Watched) -> dict[Index, list[Exact]]:
    """The cells that either side wrote. Those of a large fill go by an arbitrary index."""
    logs = [m.state.memory[buffer.of(m)].log for m in (left, right)]
    if writes.identical(*logs):
        return {}
    unit, allocation = storage.size_of(left, buffer.scalar), buffer.allocation
    places: dict[Index, dict[CellNumber, Exact]] = {}
    for layer in (layer for log in logs for layer in reversed(list(writes.layers(log)))):
        if isinstance(layer, Fill):
            index, addresses = layer.index, list(layer.probes)
        else:
            index, addresses = (), [write.address for write in layer.writes.values()]
        for start in (x for each in addresses for x in allocation.cells(each, layer.unit, unit)):
            places.setdefault(index, {}).setdefault(
                CellNumber.at(start, unit, allocation.span), start
            )
    return {index: list(cells.values()) for index, cells in places.items()}


def compare(
    source: Run, target: Run, links: Sequence[Link], buffers: Sequence[Watched] = ()
) -> list[Compared]:
    """One for each result, and then several for each buffer."""
    left, right = source.machine, target.machine
    results, returned = [], []
    for number, (value, link) in enumerate(zip(source.results, links, strict=True)):
        carrying = target.results[link.positions]
        if is_reference(link.type):
            same_type = link.carriers[0] == link.type
            theirs = carrying[0] if same_type else recast(right, carrying[0], link.type)
            returned.append((number, value, theirs))
            results.append(_returned(left, right, value, theirs, link, buffers))
        else:
            results.append(compare_values(left, right, value, carrying, link))
    for buffer in buffers:
        results += _final(left, right, buffer)
    return results + list(_identities(left, right, returned, buffers))


def _final(left: Machine, right: Machine, buffer: Watched) -> Iterator[Compared]:
    ours, theirs = (m.state.memory[buffer.of(m)] for m in (left, right))
    optional = ~ours.live if buffer.allocation.may_stay else FALSE
    yield Compared(
        I1, [I1], [Lane(ours.live, optional)], [Lane(theirs.live)], about=Liveness(buffer)
    )
    unit, allocation = storage.size_of(left, buffer.scalar), buffer.allocation
    scalar = I8 if buffer.scalar == I1 else buffer.scalar
    for index, addresses in buffer.places.items():
        source, target = [], []
        for address in addresses:
            target.append(buffer.of(right).read(theirs.log, address, unit, left.budget))
            lane = buffer.of(left).read(ours.log, address, unit, left.budget)
            if lane != target[-1]:
                number = Exact.unsigned(CellNumber.at(address, unit, allocation.span).number)
                inside = Buffer.of(allocation).holds(number * unit, unit, padded=False)
                lane = Lane(lane.bits, lane.poison | ~(inside & ours.live))
            source.append(lane)
        scalars = [scalar] * len(addresses)
        yield Compared(buffer.type, scalars, source, target, index, about=Cells(buffer, addresses))


def _returned(
    left: Machine, right: Machine, ours: Any, theirs: Any, link: Link, buffers: Sequence[Watched]
) -> Compared:
    """A returned memref's sizes and elements. One that may not be accessed counts as poison.

    The elements of a view of watched memory are left to that memory, and to `_identities`.
    """
    positions = range(link.positions.start, link.positions.stop)
    if not isinstance(ours, View):
        return Compared(link.type, (), (), (), positions=positions)
    width = left.setup.index_width
    is_watched = {x for _, x in ours.buffer.options} <= {each.of(left) for each in buffers}
    listed = fills.is_listed(ours) and isinstance(link.type, MemRefType) and link.type.is_static
    index = () if listed else fills.any_index(left, len(ours.sizes))
    places = [] if is_watched else list(every_index(left, ours.shape)) if listed else [index]

    def elements(m: Machine, view: View) -> Lanes:
        usable, lanes = view.buffer.outlives(m), []
        for place in places:
            place = tuple(x.zext(m.setup.index_width) for x in place)
            invalid = ~(usable & view.contains(place))
            for slot, lane in zip(storage.slots(m, view.element), view.read(m, place), strict=True):
                bits = lane.bits if slot.type == I1 else storage.stored(m, lane, slot).bits
                lanes.append(Lane(bits, lane.poison | invalid))
        return tuple(lanes)

    target, source = elements(right, theirs), elements(left, ours)
    pairs = zip(theirs.sizes, ours.sizes, strict=True)
    their_sizes = tuple(ite(ours.buffer.outlives(left), a.zext(width), b) for a, b in pairs)
    sizes = None if listed else (ours.sizes, their_sizes)
    scalars = lane_types(ours.element) * len(places)
    return Compared(link.type, scalars, source, target, index, sizes, positions)


def _identities(
    left: Machine,
    right: Machine,
    returned: Sequence[tuple[int, Reference, Reference]],
    buffers: Sequence[Watched],
) -> Iterator[Compared]:
    """The caller can tell which memory a result refers to, by writing through it."""
    for number, ours, theirs in returned:
        ignored = ~ours.buffer.outlives(left) | (ours.is_empty if isinstance(ours, View) else FALSE)
        source, target = [Lane(TRUE, ignored)], [Lane(theirs.buffer.outlives(right))]
        for buffer in buffers:
            inside = ours.buffer.is_(buffer.of(left))
            source.append(Lane(inside, ignored))
            target.append(Lane(theirs.buffer.is_(buffer.of(right))))
            (a, valid), (b, stays_valid) = (
                _any_address(left, left, ours),
                _any_address(left, right, theirs),
            )
            source.append(Lane(valid, ignored | ~inside | ~valid))
            target.append(Lane(_same_address(a, b, buffer.allocation) & stays_valid))
        yield Compared(I1, [I1] * len(source), source, target, about=Identity(number))
    for (_, first, its_target), (number, second, theirs) in combinations(returned, 2):
        ignored = ~(first.buffer.outlives(left) & second.buffer.outlives(left))
        source, target = [Lane(_share(first, second), ignored)], [Lane(_share(its_target, theirs))]
        yield Compared(I1, [I1], source, target, about=Identity(number))


def _any_address(left: Machine, m: Machine, value: Reference) -> tuple[Exact, Term]:
    if not isinstance(value, View):
        return value.address, TRUE
    index = tuple(x.zext(m.setup.index_width) for x in fills.any_index(left, len(value.sizes)))
    return value.address(index), value.contains(index)


def _same_address(a: Exact, b: Exact, allocation: Allocation) -> Term:
    return CellNumber.at(a - b, 1, allocation.span + 1).number.eq(0)


def _share(a: Reference, b: Reference) -> Term:
    """Whether they are in one allocation that can be written."""
    return any_of(guard & b.buffer.is_(x) for guard, x in a.buffer.options if not x.read_only)
