"""The `memref` ops that give another view of a buffer."""

from itertools import permutations

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.buffers import bound, is_buffer, number, plus, strides_of, times
from strategies.ops.description import Family
from strategies.ops.reshaping import collapsed, expanded, regrouped
from strategies.types import DYNAMIC, INDEX, Dims, Placement, Type, is_sized, memref, vector, width

family = Family("view", "memref.", on_request=True)
vector_views = Family("view", "vector.", on_request=True)
FAMILIES = (family, vector_views)
op = family.op


def _has_dims(type: Type) -> bool:
    return is_buffer(type) and type.rank > 0


def _is_dense(type: Type) -> bool:
    return _has_dims(type) and type.layout.strides is None


def view_of(
    b: Draft, x: Operand, text: str, type: Type, sizes: Dims = (), *, op: str = ""
) -> Operand:
    view = b.sized(b.emit(text, type, op=op), sizes or type.dims)
    if x.name in b.local:
        b.local.add(view.name)
    return view


def _strided(x: Operand, dims: Dims, strides: Dims, offset: int) -> Type:
    return Type("memref", dims, x.type.element, Placement(strides, offset, x.type.layout.space))


def _with_an_operand(b: Draft, lists: dict[str, list[int]]) -> dict[str, str]:
    """How each list is written. Any one number may become an operand, and so `DYNAMIC`."""
    written: dict[str, list[object]] = {name: [*numbers] for name, numbers in lists.items()}
    if dynamic := b.pick("dynamic", ("", *lists), rare=2):
        axis = b.pick("axis", range(len(lists[dynamic])))
        written[dynamic][axis] = b.operand(INDEX, (str(lists[dynamic][axis]),))
        lists[dynamic][axis] = DYNAMIC
    return {name: f"[{listed(numbers)}]" for name, numbers in written.items()}


@op("subview", _has_dims)
def subview(b: Draft, x: Operand) -> Operand:
    offsets, sizes, steps = [], [], []
    for room in map(bound, b.known(x).dims):
        sizes.append(size := b.pick("size", range(room, 0, -1)))
        steps.append(b.pick("stride", [n for n in (1, 2, 3) if (size - 1) * n < room], rare=2))
        offsets.append(b.pick("offset", range(room - (size - 1) * steps[-1])))
    known = tuple(sizes)
    where = _with_an_operand(b, {"offset": offsets, "size": sizes, "stride": steps})
    outer = strides_of(x.type)
    offset = plus(x.type.layout.offset, *map(times, offsets, outer))
    kept = [axis for axis, size in enumerate(sizes) if size != 1 or not b.chance("drop", 3)]
    strides = tuple(times(outer[axis], steps[axis]) for axis in kept)
    type = _strided(x, tuple(sizes[axis] for axis in kept), strides, offset)
    text = f"{x}{' '.join(where.values())} : {x.type} to {type}"
    return view_of(b, x, text, type, tuple(known[axis] for axis in kept))


def first_rows(b: Draft, x: Operand) -> Operand:
    """Mostly the buffer itself. Else a view of a few rows, or of none, as at a tile's edge."""
    if not _has_dims(x.type) or not b.pick("first rows", (False, True), rare=4, swept=False):
        return x
    first, *rest = map(bound, b.known(x).dims)
    dims = b.pick("rows", (0, 1, first)), *rest
    type = _strided(x, dims, strides_of(x.type), x.type.layout.offset)
    where = f"{[0] * len(dims)} {list(dims)} {[1] * len(dims)}"
    return view_of(b, x, f"{x}{where} : {x.type} to {type}", type, op="memref.subview")


@op("cast", _has_dims)
def cast(b: Draft, x: Operand) -> Operand:
    def other(size: int, known: int) -> int:
        return b.pick("dim", (size, bound(known)) if size == DYNAMIC else (size, DYNAMIC))

    sizes = b.known(x).dims
    type = x.type._replace(dims=tuple(map(other, x.type.dims, sizes)))
    if b.chance("layout", 3):
        strides = tuple(b.pick("stride", (n, DYNAMIC)) for n in strides_of(x.type))
        type = _strided(x, type.dims, strides, b.pick("offset", (type.layout.offset, DYNAMIC)))
    return view_of(b, x, f"{x} : {x.type} to {type}", type, tuple(map(max, sizes, type.dims)))


def _reach(type: Type) -> int:
    """So many elements of the allocation are there, by the view's sizes and static layout."""
    ends = (
        (bound(size) - 1) * abs(stride)
        for size, stride in zip(type.dims, strides_of(type), strict=True)
    )
    return max(type.layout.offset, 0) + sum(ends) + 1


@op("reinterpret_cast", is_buffer)
def reinterpret_cast(b: Draft, x: Operand) -> Operand:
    room = min(_reach(b.known(x)), 16)
    offset = b.pick("offset", range(room), rare=2)
    sizes: list[int] = []
    strides: list[int] = []
    room -= offset
    for _ in range(b.pick("rank", (1, 1, 2))):
        strides.insert(0, b.pick("stride", (1, 1, 2, 3, 4)))
        sizes.insert(0, b.pick("size", range((room - 1) // strides[0] + 1, 0, -1)))
        room -= (sizes[0] - 1) * strides[0]
    offsets, known = [offset], tuple(sizes)
    where = _with_an_operand(b, {"offset": offsets, "sizes": sizes, "strides": strides})
    type = _strided(x, tuple(sizes), tuple(strides), offsets[0])
    text = listed(f"{name}: {numbers}" for name, numbers in where.items())
    return view_of(b, x, f"{x} to {text} : {x.type} to {type}", type, known)


@op("collapse_shape", _is_dense)
def collapse_shape(b: Draft, x: Operand) -> Operand:
    groups, dims = collapsed(b, x.type.dims)
    type = x.type._replace(dims=dims)
    return view_of(b, x, f"{x} {groups} : {x.type} into {type}", type)


@op("expand_shape", _is_dense)
def expand_shape(b: Draft, x: Operand) -> Operand:
    where, dims = expanded(b, x)
    type = x.type._replace(dims=dims)
    return view_of(b, x, f"{x} {where} : {x.type} into {type}", type)


@op("transpose", lambda type: is_buffer(type) and type.rank > 1)
def transpose(b: Draft, x: Operand) -> Operand:
    axes, strides = range(x.type.rank), strides_of(x.type)
    order = b.pick("permutation", list(permutations(axes))[::-1])
    dims = tuple(x.type.dims[axis] for axis in order)
    type = _strided(x, dims, tuple(strides[axis] for axis in order), x.type.layout.offset)
    names = (listed(f"d{axis}" for axis in each) for each in (axes, order))
    return view_of(b, x, "{} ({}) -> ({}) : {} to {}".format(x, *names, x.type, type), type)


@op("view", lambda type: _is_dense(type) and type.rank == 1 and type.element == "i8")
def view(b: Draft, x: Operand) -> Operand:
    room = bound(b.known(x).dims[0])

    def suits(element: str) -> bool:
        return (
            is_sized(element) and width(element) in (8, 16, 32, 64) and width(element) <= 8 * room
        )

    element = b.element(suits, x.type).element
    count = 8 * room // width(element)
    skipped = b.pick("offset", range(count))
    size, dynamic = b.pick("size", range(count - skipped, 0, -1)), b.chance("dynamic", 3)
    type = x.type._replace(dims=(DYNAMIC if dynamic else size,), element=element)
    shift, sizes = number(b, skipped * width(element) // 8), number(b, size) if dynamic else ""
    return view_of(b, x, f"{x}[{shift}][{sizes}] : {x.type} to {type}", type, (size,))


@op("extract_strided_metadata", _has_dims)
def metadata(b: Draft, x: Operand) -> Operand:
    """The chain follows one number, or the view that all of them make again."""
    rank = x.type.rank
    types = [x.type._replace(dims=(), layout=Placement(space=x.type.layout.space))]
    types += [INDEX] * (1 + 2 * rank)
    base, *numbers = b.results(f"{x} : {x.type} -> {listed(types)}", *types)
    b.visible.remove(base)
    if not b.chance("rebuilt", 3):
        return numbers[b.pick("result", range(len(numbers)))]
    type = _strided(x, (DYNAMIC,) * rank, (DYNAMIC,) * rank, DYNAMIC)
    sizes, strides = listed(numbers[1 : 1 + rank]), listed(numbers[1 + rank :])
    text = f"{base} to offset: [{numbers[0]}], sizes: [{sizes}], strides: [{strides}]"
    return view_of(b, x, f"{text} : {base.type} to {type}", type, op="memref.reinterpret_cast")


@op("reshape", lambda type: _is_dense(type) and DYNAMIC not in type.dims)
def reshape(b: Draft, x: Operand) -> Operand:
    dims = regrouped(b, x.type.dims)
    sizes, name = memref(len(dims)).of("index"), f"@g{len(b.symbols)}"
    b.symbols[name] = f'memref.global "private" constant {name} : {sizes} = dense<{list(dims)}>'
    shape = b.emit(f"{name} : {sizes}", sizes, op="memref.get_global")
    b.visible.remove(shape)
    type = x.type._replace(dims=tuple(b.pick("static", (n, DYNAMIC), rare=3) for n in dims))
    return view_of(b, x, f"{x}({shape}) : ({x.type}, {sizes}) -> {type}", type, dims)


@op("distinct_objects", is_buffer, since=22)
def distinct_objects(b: Draft, x: Operand) -> Operand:
    return view_of(b, x, f"{x} : {x.type}", x.type)


@op("memory_space_cast", is_buffer)
def memory_space_cast(b: Draft, x: Operand) -> Operand:
    space = b.pick("space", [n for n in (0, 3) if n != x.type.layout.space])
    type = x.type._replace(layout=x.type.layout._replace(space=space))
    return view_of(b, x, f"{x} : {x.type} to {type}", type)


@op("assume_alignment", _is_dense, since=21)
def assume_alignment(b: Draft, x: Operand) -> Operand:
    return view_of(b, x, f"{x}, {b.pick('alignment', (1, 4))} : {x.type}", x.type)


@vector_views.op("type_cast", lambda type: _is_dense(type) and is_sized(type.element))
def type_cast(b: Draft, x: Operand) -> Operand:
    """A vector is padded to a power of two bytes, so only such a buffer has the same layout."""
    bits = x.type.dims[-1] * width(x.type.element)
    if DYNAMIC in x.type.dims or bits < 8 or bits & bits - 1 or width(x.type.element) < 8:
        raise Unfit
    type = x.type._replace(dims=(), element=str(vector(*x.type.dims).of(x.type.element)))
    return view_of(b, x, f"{x} : {x.type} to {type}", type)
