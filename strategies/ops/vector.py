"""The `vector` ops that make or move lanes."""

from collections.abc import Sequence
from itertools import permutations
from math import prod

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.description import Family, properties, scalars, vectors
from strategies.types import INDEX, SCALAR, Dims, Shape, Type, is_sized, vector, width

family = Family("lanes", "vector.")
FAMILIES = (family,)
op = family.op

POISON = -1
POISON_SINCE = 20
_STEPPED = ("i8", "i16", "i32", "i64")


def _vector_of(b: Draft, x: Operand, *, least: int = 0, most: int = 4, lanes: int = 64) -> Type:
    def suits(shape: Shape) -> bool:
        small = least <= len(shape.dims) <= most and prod(shape.dims) <= lanes
        return shape.kind == "vector" and small

    return b.shape(suits, x.type.element)


@op("splat", scalars())
def splat(b: Draft, x: Operand) -> Operand:
    type = _vector_of(b, x)
    return b.emit(f"{x} : {type}", type)


@op("broadcast", scalars(), "scalar")
def broadcast_scalar(b: Draft, x: Operand) -> Operand:
    type = _vector_of(b, x)
    return b.emit(f"{x} : {x.type} to {type}", type)


@op("broadcast", vectors(most=3))
def broadcast(b: Draft, x: Operand) -> Operand:
    stretched = [b.pick("stretch", (1, 2, 3, 4)) if size == 1 else size for size in x.type.dims]
    type = x.type.sized(*b.leading(min(2, 4 - x.type.rank)), *stretched)
    return b.emit(f"{x} : {x.type} to {type}", type)


def _position(b: Draft, dims: Dims) -> str:
    def coordinate(size: int) -> object:
        if b.chance("dynamic", 6, since=18):
            return b.position(size)
        return POISON if b.chance("poison", 20, since=POISON_SINCE) else b.pick("at", range(size))

    return f"[{listed(map(coordinate, dims))}]"


def _depth(b: Draft, type: Type) -> int:
    """How many dimensions a position indexes. Seldom none, which is the whole vector."""
    if not type.dims or b.chance("whole", 24, since=18):
        return 0
    return type.rank - b.pick("kept dims", range(type.rank))


@op("extract", vectors())
def extract(b: Draft, x: Operand) -> Operand:
    depth = _depth(b, x.type)
    type = x.type.part(*x.type.dims[depth:])
    part = b.emit(f"{x}{_position(b, x.type.dims[:depth])} : {type} from {x.type}", type)
    b.note(("taken from", part), x)
    return part


def _insert(b: Draft, part: Operand, whole: Operand) -> Operand:
    position = _position(b, whole.type.dims[: whole.type.rank - part.type.rank])
    return b.emit(f"{part}, {whole}{position} : {part.type} into {whole.type}", whole.type)


@op("insert", vectors())
def insert_into(b: Draft, x: Operand) -> Operand:
    return _insert(b, b.operand(x.type.part(*x.type.dims[_depth(b, x.type) :])), x)


@op("insert", scalars(), "scalar", swept=False)
def insert_scalar(b: Draft, x: Operand) -> Operand:
    return _insert(b, x, b.operand(_vector_of(b, x)))


@op("insert", vectors(least=1, most=2), "row", swept=False)
def insert_row(b: Draft, x: Operand) -> Operand:
    return _insert(b, x, b.operand(x.type.sized(*b.leading(2, least=1), *x.type.dims)))


def _lane(b: Draft, type: Type) -> str:
    if not type.dims:
        return "[]"
    position = b.position(type.lanes, SCALAR.of(b.pick("position", ("i32", "index", "i64"))))
    return f"[{position} : {position.type}]"


@op("extractelement", vectors(most=1))
def extractelement(b: Draft, x: Operand) -> Operand:
    return b.emit(f"{x}{_lane(b, x.type)} : {x.type}", x.type.member)


@op("insertelement", vectors(most=1))
def insertelement(b: Draft, x: Operand) -> Operand:
    return b.emit(f"{b.operand(x.type.member)}, {x}{_lane(b, x.type)} : {x.type}", x.type)


def _ones(count: int) -> str:
    return listed([1] * count)


def _offsets(b: Draft, part: Dims, whole: Dims) -> list[int]:
    return [b.pick("offset", range(n - size + 1)) for size, n in zip(part, whole, strict=True)]


def window(b: Draft, dims: Dims) -> tuple[list[int], Dims]:
    """The offsets and sizes of a slice."""
    sizes = tuple(b.length("size", range(1, size + 1)) for size in dims)
    return _offsets(b, sizes, dims), sizes


@op("extract_strided_slice", vectors(least=1))
def extract_strided_slice(b: Draft, x: Operand) -> Operand:
    depth = x.type.rank - b.pick("kept dims", range(x.type.rank), rare=3)
    offsets, sizes = window(b, x.type.dims[:depth])
    type = x.type.sized(*sizes, *x.type.dims[depth:])
    b.note(("slice of", type), (x, offsets + [0] * (x.type.rank - depth)))
    where = f"offsets = {offsets}, sizes = [{listed(sizes)}], strides = [{_ones(depth)}]"
    return b.emit(f"{x} {properties(b, where)} : {x.type} to {type}", type)


def _insert_slice(b: Draft, part: Operand, whole: Operand, offsets: Sequence[int] = ()) -> Operand:
    padded = (1,) * (whole.type.rank - part.type.rank) + part.type.dims
    offsets = offsets or _offsets(b, padded, whole.type.dims)
    where = f"offsets = {offsets}, strides = [{_ones(part.type.rank)}]"
    return b.emit(
        f"{part}, {whole} {properties(b, where)} : {part.type} into {whole.type}", whole.type
    )


@op("insert_strided_slice", vectors(least=1))
def insert_slice_into(b: Draft, x: Operand) -> Operand:
    dims = x.type.dims[b.pick("dropped dims", range(x.type.rank)) :]
    sizes = [b.length("size", range(1, size + 1)) for size in dims]
    return _insert_slice(b, b.operand(x.type.sized(*sizes)), x)


@op("insert_strided_slice", vectors(least=1, most=3), "slice", swept=False)
def insert_slice(b: Draft, x: Operand) -> Operand:
    """Often where a slice like it was taken from."""
    if origin := b.recalled(("slice of", x.type)):
        return _insert_slice(b, x, *origin)
    dims = [b.length("size", (n, n + 1, n + 2, n + 3, 2 * n)) for n in x.type.dims]
    return _insert_slice(b, x, b.operand(x.type.sized(*b.leading(1), *dims)))


def mask(b: Draft, length: int, choices: int, *, poison: bool) -> list[int]:
    """A run of lanes, two runs in turn, or any lanes; then perhaps one poison lane."""
    way = b.pick("lanes", ("run", "any", "any", "zip"), swept=False) if length > 1 else "run"
    if way == "any":
        lanes = [b.pick("lane", range(choices)) for _ in range(length)]
    elif way == "zip":
        lanes = [(lane // 2 + lane % 2 * (choices // 2)) % choices for lane in range(length)]
    else:
        start = b.pick("lane", range(choices))
        step = b.pick("step", (1, 1, 1, 0, -1, 2), swept=False)
        lanes = [(start + lane * step) % choices for lane in range(length)]
    if poison and b.chance("poison", 6):
        lanes[b.pick("poison lane", range(length), swept=False)] = POISON
    return lanes


@op("shuffle", vectors(most=3))
def shuffle(b: Draft, x: Operand) -> Operand:
    rows, *rest = x.type.dims or (1,)
    long = not rest and b.pick("long", (False, True), rare=3, swept=False)
    lengths = (1, 2, 2, 3, 3, 4, 4, 4, *((5, 6, 8) if long else ()))
    lengths = lengths if x.type.dims else (1, 1, 2, 3, 4)
    differs = x.type.dims and b.chance("other length")
    other = b.operand(x.type.sized(b.length("rows", lengths), *rest) if differs else x.type)
    first, second = (other, x) if b.pick("place", (0, 1), swept=False) else (x, other)
    choices = rows + (other.type.dims or (1,))[0]
    whole = b.pick("all lanes", (False, True), rare=4, swept=False)
    length = b.length("length", (choices,) if whole else lengths)
    lanes = mask(b, length, choices, poison=b.scope.version >= POISON_SINCE)
    text = f"{first}, {second} {lanes} : {first.type}, {second.type}"
    return b.emit(text, x.type.sized(length, *rest))


@op("interleave", vectors())
def interleave(b: Draft, x: Operand) -> Operand:
    *outer, last = x.type.dims or (1,)
    type = x.type.sized(*outer, 2 * last)
    return b.emit(f"{listed(b.operands(x, 2))} : {x.type} -> {type}", type)


@op("deinterleave", lambda type: vectors(least=1)(type) and type.dims[-1] % 2 == 0)
def deinterleave(b: Draft, x: Operand) -> Operand:
    half = x.type.sized(*x.type.dims[:-1], x.type.dims[-1] // 2)
    return b.emit_several(f"{x} : {x.type} -> {half}", half, half)


def _regathered(b: Draft, source: Operand) -> Operand:
    *outer, length = source.type.dims
    row, scalar = [b.pick("at", range(size)) for size in outer], source.type.member
    order = mask(b, length, length, poison=False) if b.chance("reordered") else range(length)
    texts = [f"{source}{[*row, lane]} : {scalar} from {source.type}" for lane in order]
    lanes = [b.emit(text, scalar, op="vector.extract") for text in texts]
    type = source.type.sized(*_factored(b, length))
    return b.emit(f"{listed(lanes)} : {type}", type)


@op("from_elements", scalars())
def from_elements(b: Draft, x: Operand) -> Operand:
    """After a lane was taken from a vector, often it gathers a row of that vector."""
    source = b.recalled(("taken from", x))
    if source and source.type.dims and b.size + source.type.dims[-1] <= b.max_ops:
        return _regathered(b, source)
    type = _vector_of(b, x, lanes=16)
    return b.emit(f"{listed(b.operands(x, type.lanes))} : {type}", type)


@op("to_elements", lambda type: vectors()(type) and type.lanes <= 16)
def to_elements(b: Draft, x: Operand) -> Operand:
    return b.emit_several(f"{x} : {x.type}", *[x.type.member] * x.type.lanes)


@op("bitcast", vectors(is_sized))
def bitcast(b: Draft, x: Operand) -> Operand:
    *outer, last = x.type.dims or (1,)
    bits = last * width(x.type.element)

    def suits(element: str) -> bool:
        lanes, rest = divmod(bits, width(element))
        return is_sized(element) and not rest and lanes <= (32 if x.type.dims else 1)

    element = b.element(suits, x.type).element
    type = vector(*outer, bits // width(element)).of(element) if x.type.dims else x.type.of(element)
    return b.emit(f"{x} : {x.type} to {type}", type)


def _regroups(few: Dims, many: Dims) -> bool:
    """Whether `few` merges neighbours in `many`, the only shape_cast before version 21."""
    products = {prod(many[:end]) for end in range(len(many) + 1)}
    return len(few) < len(many) and all(prod(few[:end]) in products for end in range(len(few)))


def _factored(b: Draft, lanes: int) -> list[int]:
    dims: list[int] = []
    rank = b.pick("rank", (1, 2, 2, 3, 0) if lanes == 1 else (1, 2, 2, 3))
    for _ in range(rank - 1):
        dims.append(b.pick("dim", [n for n in range(1, lanes + 1) if lanes % n == 0]))
        lanes //= dims[-1]
    return [*dims, lanes] if rank else []


def _with_other_units(b: Draft, old: Dims) -> list[int]:
    """Only dimensions of size 1 come and go, as when a compiler tidies shapes."""
    dims = [size for size in old if size > 1]
    for _ in range(b.pick("units", [n for n in (1, 0, 1, 2) if len(dims) + n <= 4])):
        dims.insert(b.pick("place", range(len(dims) + 1)), 1)
    return dims or [1]


@op("shape_cast", vectors())
def shape_cast(b: Draft, x: Operand) -> Operand:
    units = b.chance("units only", 2)
    type = x.type.sized(
        *(_with_other_units(b, x.type.dims) if units else _factored(b, x.type.lanes))
    )
    if b.scope.version < 21 and not _regroups(*sorted((type.dims, x.type.dims), key=len)):
        raise Unfit
    return b.emit(f"{x} : {x.type} to {type}", type)


@op("transpose", vectors(least=1))
def transpose(b: Draft, x: Operand) -> Operand:
    identity, *others = permutations(range(x.type.rank))
    order = b.pick("permutation", [identity, *others * 3])
    type = x.type.sized(*(x.type.dims[axis] for axis in order))
    return b.emit(f"{x}, [{listed(order)}] : {x.type} to {type}", type)


@op("step", vectors(lambda element: element == "index", least=1, most=1), starts=True)
@op("step", vectors(_STEPPED.__contains__, least=1, most=1), "integers", starts=True, since=24)
def step(b: Draft, x: Operand) -> Operand:
    return b.emit(f": {x.type}", x.type)


def mask_sizes(b: Draft, dims: Dims) -> list[int]:
    empty = b.chance("empty", 6)  # One size is zero only if all are.
    return [0 if empty else b.pick("size", range(1, size + 1)) for size in dims]


@op("constant_mask", vectors(lambda element: element == "i1"), starts=True)
def constant_mask(b: Draft, x: Operand) -> Operand:
    return b.emit(f"{mask_sizes(b, x.type.dims or (1,))} : {x.type}", x.type)


def mask_size(b: Draft, lanes: int) -> Operand:
    """As a constant, it is often that of the whole dimension."""
    return b.operand(INDEX, tuple(map(str, [*range(-1, lanes + 2), *[lanes] * 3])))


@op("create_mask", lambda type: type == INDEX)
def create_mask(b: Draft, x: Operand) -> Operand:
    type = b.shape(lambda shape: shape.kind == "vector", "i1")
    dims = type.dims or (1,)
    place = b.pick("place", range(len(dims)), swept=False)
    sizes = [x if axis == place else mask_size(b, size) for axis, size in enumerate(dims)]
    return b.emit(f"{listed(sizes)} : {type}", type)
