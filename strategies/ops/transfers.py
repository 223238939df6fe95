"""The `vector` ops that read or write runs of a buffer or a tensor."""

from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.buffers import address, bound, indices_into, is_buffer, some_buffer, strides_of
from strategies.ops.description import Family, vectors
from strategies.ops.masks import some_mask
from strategies.ops.reductions import combining_kind
from strategies.types import DYNAMIC, Dims, Shape, Type, is_plain, is_storable, vector

family = Family("transfer", "vector.", on_request=True)
FAMILIES = (family,)
op = family.op

STORABLE = vectors(lambda element: is_plain(element) and is_storable(element), least=1, most=2)


def is_row(type: Type) -> bool:
    return STORABLE(type) and type.rank == 1


def has_rows(type: Type) -> bool:
    """Whether it is a buffer whose last dimension is contiguous."""
    return is_buffer(type) and is_plain(type.element) and strides_of(type)[-1:] == (1,)


def holding(dims: Dims) -> Callable[[Shape], bool]:
    def suits(shape: Shape) -> bool:
        room = shape.dims[-len(dims) :]
        fits = len(room) == len(dims) and all(map(int.__le__, dims, map(bound, room)))
        return fits and strides_of(shape)[-1] == 1

    return suits


def run_in(b: Draft, buffer: Type, most: int = 1) -> Type:
    """A vector that fits in the buffer's last dimensions."""
    rank = b.pick("rank", range(1, min(1 if b.scope.lowerable else most, buffer.rank) + 1), rare=3)
    sizes = (b.length("lanes", range(1, min(bound(n), 8) + 1)) for n in buffer.dims[-rank:])
    return vector(*sizes).of(buffer.element)


@op("load", has_rows)
def load(b: Draft, x: Operand) -> Operand:
    type = run_in(b, b.known(x), 2)
    return b.emit(f"{address(b, x, type.dims)} : {x.type}, {type}", type)


def _store(b: Draft, value: Operand, buffer: Operand) -> Operand:
    where = address(b, buffer, value.type.dims)
    return b.write(buffer, f"{value}, {where} : {buffer.type}, {value.type}")


@op("store", has_rows)
def store_into(b: Draft, x: Operand) -> Operand:
    return _store(b, b.operand(run_in(b, b.known(x), 2)), x)


@op("store", STORABLE, "value", swept=False)
def store_value(b: Draft, x: Operand) -> Operand:
    return _store(b, x, some_buffer(b, x.type.element, holding(x.type.dims)))


def _is_transferable(type: Type) -> bool:
    return type.kind in ("memref", "tensor") and is_plain(type.element)


class _Run(NamedTuple):
    """One dimension of the vector. Its `axis` is that of memory, or None for a broadcast."""

    axis: int | None
    lanes: int
    in_bounds: bool


class _Transfer(NamedTuple):
    whole: Type
    indices: str
    runs: tuple[_Run, ...]

    @property
    def type(self) -> Type:
        return vector(*(run.lanes for run in self.runs)).of(self.whole.element)

    @property
    def attributes(self) -> str:
        axes, inside = [run.axis for run in self.runs], [run.in_bounds for run in self.runs]
        attributes, rank = [f"in_bounds = {str(inside).lower()}"] * any(inside), self.whole.rank
        if axes != list(range(rank - len(axes), rank)) or (rank and not axes):
            names = listed(f"d{axis}" for axis in range(rank))
            results = listed(0 if axis is None else f"d{axis}" for axis in axes)
            attributes.append(f"permutation_map = affine_map<({names}) -> ({results})>")
        return f" {{{listed(attributes)}}}" if attributes else ""

    @property
    def mask(self) -> Dims | None:
        """The shape of a mask, which is in memory order."""
        if not self.runs or any(run.axis is None for run in self.runs):
            return None
        return tuple(run.lanes for run in sorted(self.runs))


def _axes(b: Draft, whole: Type, rank: int, *, broadcasts: bool) -> list[int | None]:
    """The dimension of memory that each of the vector's runs along, or None for a broadcast."""
    orders = sorted(permutations(range(whole.rank), rank), key=lambda p: (-sum(p), p))
    axes: list[int | None] = [*b.pick("permutation", orders, rare=3)]
    if broadcasts and axes and b.chance("broadcast", 6):
        axes[b.pick("axis", range(rank))] = None
    return axes


def _transfer(b: Draft, whole: Operand, dims: Dims | None, *, reads: bool = False) -> _Transfer:
    """Of a vector with these dimensions, or with any. Often it is like the write before it."""
    key = "transfer", b.known(whole).dims, whole.type.element
    earlier = b.recalled(key)
    if earlier and reads:
        ways = earlier.runs, earlier.runs[::-1], (_Run(None, 2, in_bounds=True), *earlier.runs)
        return earlier._replace(runs=b.pick("turned", ways))
    if earlier and dims in (None, earlier.type.dims):
        return earlier
    how = _new_transfer(b, whole, dims, reads=reads)
    return how if reads else b.note(key, how)


def _new_transfer(b: Draft, whole: Operand, dims: Dims | None, *, reads: bool) -> _Transfer:
    sizes = b.known(whole).dims
    ranks = [n for n in (1, 1, 1, 1, 1, 2, 2, 2, 0) if n <= len(sizes)]
    rank = b.pick("rank", ranks) if dims is None else len(dims)
    axes = _axes(b, whole.type, rank, broadcasts=reads)
    if dims is None:
        dims = tuple(b.pick("lanes", (2, 4, 1, 3)) for _ in axes)
    extents, runs = [1] * len(sizes), []
    for axis, lanes in zip(axes, dims, strict=True):
        inside = axis is None or (lanes <= bound(sizes[axis]) and b.chance("in bounds"))
        runs.append(_Run(axis, lanes, inside))
        if axis is not None and inside:
            extents[axis] = lanes
    return _Transfer(whole.type, indices_into(b, whole, extents), tuple(runs))


def _emit(
    b: Draft, head: str, how: _Transfer, tail: str, *types: Type, acts: bool
) -> list[Operand]:
    """Add the transfer. Under `vector.mask`, it is that op's region."""
    name = "vector.transfer_read" if types == (how.type,) else "vector.transfer_write"
    if b.op != "vector.mask":
        masked = f", {some_mask(b, how.mask)}" if how.mask and b.chance("masked", 3) else ""
        return b.results(f"{head}{masked}{how.attributes} : {tail}", *types, acts=acts)
    if not how.mask:
        raise Unfit
    return _masked(b, how.mask, f"{name} {head}{how.attributes} : {tail}", *types, acts=acts)


def _masked(
    b: Draft, dims: Dims, inner: str, *types: Type, acts: bool = False, passes: bool = False
) -> list[Operand]:
    """If it `passes`, an operand gives the lanes that are off."""
    mask, arrow = some_mask(b, dims), f" -> {types[0]}" if types else ""
    operands = listed([mask, b.operand(types[0])] if passes else [mask])
    b.size += 1
    return b.results(f"{operands} {{\n  {inner}\n}} : {mask.type}{arrow}", *types, acts=acts)


@op("transfer_read", _is_transferable)
@op("mask", _is_transferable, "read", since=16)
def transfer_read(b: Draft, x: Operand) -> Operand:
    how = _transfer(b, x, None, reads=True)
    head = f"{x}[{how.indices}], {b.operand(x.type.member)}"
    return _emit(b, head, how, f"{x.type}, {how.type}", how.type, acts=False)[0]


def _write(b: Draft, value: Operand, how: _Transfer, whole: Operand) -> Operand:
    head, tail = f"{value}, {whole}[{how.indices}]", f"{value.type}, {whole.type}"
    if not is_buffer(whole.type):
        return _emit(b, head, how, tail, whole.type, acts=False)[0]
    _emit(b, head, how, tail, acts=True)
    b.written.add(whole.name)
    return whole


@op("transfer_write", _is_transferable)
@op("mask", _is_transferable, "write", since=16)
def transfer_write_into(b: Draft, x: Operand) -> Operand:
    how = _transfer(b, x, None)
    return _write(b, b.operand(how.type), how, x)


@op("transfer_write", STORABLE, "value", swept=False)
def transfer_write(b: Draft, x: Operand) -> Operand:
    if b.chance("tensor", 3):
        sizes = (b.pick("size", (n, n + 1, 2 * n, DYNAMIC)) for n in x.type.dims)
        whole = b.operand(Type("tensor", tuple(sizes), x.type.element))
    else:
        whole = some_buffer(b, x.type.element, lambda shape: len(shape.dims) >= x.type.rank)
    return _write(b, x, _transfer(b, whole, x.type.dims), whole)


@op("mask", vectors(least=1, most=1), "reduction", since=16)
def masked_reduction(b: Draft, x: Operand) -> Operand:
    kind, type = combining_kind(b, x.type), x.type.member
    operands = [x, b.operand(type)] if b.chance("accumulator") else [x]
    inner = f"vector.reduction <{kind}>, {listed(operands)} : {x.type} into {type}"
    return _masked(b, x.type.dims, inner, type)[0]


@op("mask", vectors(least=1, most=2), "rows", swept=False, since=18)
def masked_rows(b: Draft, x: Operand) -> Operand:
    kind, axis = combining_kind(b, x.type), b.pick("axis", range(x.type.rank))
    type = x.type.part(*x.type.dims[:axis], *x.type.dims[axis + 1 :])
    text = f"<{kind}>, {x}, {b.operand(type)} [{axis}] : {x.type} to {type}"
    return _masked(b, x.type.dims, f"vector.multi_reduction {text}", type)[0]


@op("mask", vectors(least=1), "nothing", swept=False, since=21)
def masked_value(b: Draft, x: Operand) -> Operand:
    """What is left when the op within has been folded away."""
    return _masked(b, x.type.dims, f"vector.yield {x} : {x.type}", x.type, passes=True)[0]
