"""The `tensor` ops that make a tensor of a new shape."""

from math import prod

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, declared, listed
from strategies.ops.bodies import body, join
from strategies.ops.buffers import bound, indices_into, number, plus, size_of, times
from strategies.ops.description import Family, cast, has_the_same_bits, scalars
from strategies.sheet import Index
from strategies.types import DYNAMIC, INDEX, Dims, Type, is_plain, is_sized, tensor

family = Family("reshaping", "tensor.", on_request=True)
FAMILIES = (family,)
op = family.op


def _has_dims(type: Type) -> bool:
    return type.kind == "tensor" and type.rank > 0


def _new_tensor(b: Draft, x: Operand) -> tuple[Type, str]:
    """Its type, and its dynamic sizes."""
    type = b.shape(lambda shape: shape.kind == "tensor" and bool(shape.dims), x.type.element)
    return type, listed(
        b.operand(INDEX, (str(bound(size)),)) for size in type.dims if size == DYNAMIC
    )


@op("empty", scalars(), since=16)
def empty(b: Draft, x: Operand) -> Operand:
    type, sizes = _new_tensor(b, x)
    blank = b.sized(b.emit(f"({sizes}) : {type}", type), map(bound, type.dims))
    if b.pick("left blank", (False, True), rare=3, swept=False):
        return blank
    text = f"{x} into {blank}[{indices_into(b, blank)}] : {type}"
    return b.sized(b.emit(text, type, op="tensor.insert"), b.known(blank).dims)


def collapsed(b: Draft, dims: Dims) -> tuple[list[list[int]], Dims]:
    """Groups of neighbouring dimensions, and the size of each group."""
    if set(dims) == {1} and b.chance("to no dims", 3):
        return [], ()
    groups = [[0]]
    for axis in range(1, len(dims)):
        if b.chance("apart", 3):
            groups.append([])
        groups[-1].append(axis)
    if len(groups) == len(dims):
        raise Unfit
    return groups, tuple(times(*(dims[axis] for axis in group)) for group in groups)


def expanded(b: Draft, x: Operand) -> tuple[str, Dims]:
    """One dimension split in two: how that is written, and the new dimensions."""
    dims = x.type.dims
    if len(dims) > 3:
        raise Unfit
    axis = b.pick("axis", range(len(dims)))
    if dims[axis] == DYNAMIC:
        parts = b.pick("parts", ((DYNAMIC, 1), (1, DYNAMIC)))
    else:
        first = b.pick("dim", [n for n in range(1, dims[axis] + 1) if dims[axis] % n == 0])
        parts = first, dims[axis] // first
    sizes: list[object] = []
    for old, size in enumerate(dims):
        for part in parts if old == axis else (size,):
            sizes.append(size_of(b, x, old) if part == DYNAMIC else part)
    groups = [[n, n + 1] if n == axis else [n + (n > axis)] for n in range(len(dims))]
    return f"{groups} output_shape [{listed(sizes)}]", (*dims[:axis], *parts, *dims[axis + 1 :])


def regrouped(b: Draft, dims: Dims) -> Dims:
    """As many elements, in one or two dimensions."""
    count = prod(dims)
    rows = b.pick("dim", [n for n in range(count + 1) if not n or count % n == 0])
    return (rows, count // rows) if rows else (count,)


@op("collapse_shape", _has_dims)
def collapse_shape(b: Draft, x: Operand) -> Operand:
    groups, dims = collapsed(b, x.type.dims)
    return b.emit(f"{x} {groups} : {x.type} into {x.type.sized(*dims)}", x.type.sized(*dims))


@op("expand_shape", _has_dims, since=19)
def expand_shape(b: Draft, x: Operand) -> Operand:
    where, dims = expanded(b, x)
    return b.emit(f"{x} {where} : {x.type} into {x.type.sized(*dims)}", x.type.sized(*dims))


@op("reshape", lambda type: _has_dims(type) and DYNAMIC not in type.dims)
def reshape(b: Draft, x: Operand) -> Operand:
    dims = regrouped(b, x.type.dims)
    sizes = tensor(len(dims)).of("index")
    if b.chance("from elements"):
        text = f"{listed(number(b, size) for size in dims)} : {sizes}"
        shape = b.emit(text, sizes, op="tensor.from_elements")
    else:
        shape = b.emit(f"dense<{list(dims)}> : {sizes}", sizes, op="arith.constant")
    type = x.type.sized(*(b.pick("static", (size, DYNAMIC), rare=4) for size in dims))
    return b.sized(b.emit(f"{x}({shape}) : ({x.type}, {sizes}) -> {type}", type), dims)


@op("concat", _has_dims, since=18)
def concat(b: Draft, x: Operand) -> Operand:
    axis, parts = b.pick("axis", range(x.type.rank)), [x]
    before, after = x.type.dims[:axis], x.type.dims[axis + 1 :]
    for _ in range(b.pick("others", (1, 1, 2, 0))):
        size = b.pick("size", (x.type.dims[axis], 1, 2, DYNAMIC), rare=2)
        dims = (*before, size, *after)
        if b.pick("hidden", (False, True), rare=4, swept=False):
            dims = tuple(size if n == axis else DYNAMIC for n in range(len(dims)))
        other = b.operand(x.type.sized(*dims))
        parts.insert(b.pick("place", range(len(parts) + 1), swept=False), other)
    total = plus(*(part.type.dims[axis] for part in parts))
    type = x.type.sized(*before, b.pick("static", (total, DYNAMIC), rare=4), *after)
    types = listed(part.type for part in parts)
    result = b.emit(f"dim({axis}) {listed(parts)} : ({types}) -> {type}", type)
    sizes = list(b.known(x).dims)
    sizes[axis] = plus(*(b.known(part).dims[axis] for part in parts))
    return b.sized(result, sizes)


def _elements(b: Draft, x: Operand, dims: Dims, *, varying: bool) -> str:
    """A region that gives each element of a tensor, from `x`."""
    with b.region(loops=True, pure=True) as region:
        indices = [b.parameter(INDEX) for _ in dims]
        for index, size in zip(indices, dims, strict=True):
            b.indices.append(Index(index, max(size, 0), counts=True))
        if varying:
            x = body(b, join(b, x, indices[b.pick("by", range(len(dims)))]))
    return region.braced(f"tensor.yield {x} : {x.type}", f"^bb0({declared(indices)})")


def filler(b: Draft, type: Type) -> Operand:
    """What a tensor is padded or filled with."""
    return b.again(("filler", type), lambda: b.operand(type))


@op("pad", lambda type: _has_dims(type) and is_plain(type.element))
def pad(b: Draft, x: Operand) -> Operand:
    """As for a tile, it often grows only at the far ends."""
    lows = b.pick("lows", ((0, 0, 1, 2), (0,)), swept=False)
    amounts = {"low": lows, "high": (0, 0, 1, 2)}
    sides = [[b.pick(side, amounts[side]) for _ in x.type.dims] for side in amounts]
    written: list[list[object]] = [[*side] for side in sides]
    sizes = list(map(plus, b.known(x).dims, *sides))
    if b.chance("dynamic", 4):
        side, axis = b.pick("side", (0, 1)), b.pick("axis", range(x.type.rank))
        written[side][axis] = b.operand(INDEX, (str(sides[side][axis]),))
        sides[side][axis] = DYNAMIC
    type = x.type.sized(*map(plus, x.type.dims, *sides))
    where = f"low[{listed(written[0])}] high[{listed(written[1])}]"
    region = _elements(b, filler(b, x.type.member), type.dims, varying=b.chance("varying", 4))
    text = f"{x}{b.flag('nofold', ['nofold'])} {where} {region} : {x.type} to {type}"
    return b.sized(b.emit(text, type), sizes)


@op("generate", scalars())
def generate(b: Draft, x: Operand) -> Operand:
    type, sizes = _new_tensor(b, x)
    text = f"{sizes} {_elements(b, x, type.dims, varying=True)} : {type}".lstrip()
    return b.sized(b.emit(text, type), map(bound, type.dims))


op("rank", _has_dims)(lambda b, x: b.emit(f"{x} : {x.type}", INDEX))
op("bitcast", lambda type: _has_dims(type) and is_sized(type.element), since=17)(
    cast(has_the_same_bits)
)


def _is_row(type: Type) -> bool:
    return type.kind == "tensor" and type.rank == 1


def _distinct_positions(b: Draft, row: Type) -> tuple[Operand, Type]:
    """With the type of the elements there."""
    size = bound(row.dims[0])
    start, count = b.pick("at", range(size)), b.pick("size", range(1, size + 1))
    type = tensor(count, 1).of("index")
    positions = [[(start - n) % size] for n in range(count)]
    return b.emit(f"dense<{positions}> : {type}", type, op="arith.constant"), row.sized(count)


@op("gather", _is_row, since=16)
def gather(b: Draft, x: Operand) -> Operand:
    positions, type = _distinct_positions(b, x.type)
    types = f"({x.type}, {positions.type}) -> {type}"
    return b.emit(f"{x}[{positions}] gather_dims([0]) : {types}", type)


@op("scatter", _is_row, since=16)
def scatter(b: Draft, x: Operand) -> Operand:
    positions, type = _distinct_positions(b, x.type)
    where = f"{b.operand(type)} into {x}[{positions}] scatter_dims([0]) unique"
    return b.emit(f"{where} : ({type}, {x.type}, {positions.type}) -> {x.type}", x.type)
