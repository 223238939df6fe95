"""The `tensor` dialect."""

from collections.abc import Sequence
from math import prod

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.buffers import bound, size_of
from strategies.ops.description import Family
from strategies.types import DYNAMIC, INDEX, Shape, Type, is_plain

family = Family("tensor", "tensor.")
FAMILIES = (family,)
op = family.op


def _is_tensor(type: Type) -> bool:
    return type.kind == "tensor"


def _has_dims(type: Type) -> bool:
    return type.kind == "tensor" and type.rank > 0


def _is_element(type: Type) -> bool:
    return type.kind == "scalar" or (type.kind == "vector" and type.rank == 1)


@op("splat", _is_element)
def splat(b: Draft, x: Operand) -> Operand:
    if b.scope.version < 22 and not is_plain(str(x.type)):
        raise Unfit
    static = b.scope.lowerable or b.scope.version < 18
    type = b.shape(
        lambda shape: shape.kind == "tensor" and not (static and DYNAMIC in shape.dims), str(x.type)
    )
    length = b.pick("size", (4, 1, 2, 3), swept=False) if DYNAMIC in type.dims else 0
    sizes = [b.operand(INDEX, (str(length),)) for size in type.dims if size == DYNAMIC]
    result = b.emit(f"{x}{f'[{listed(sizes)}]' if sizes else ''} : {type}", type)
    return b.sized(result, (length if size == DYNAMIC else size for size in type.dims))


@op("from_elements", lambda type: type.kind == "scalar")
def from_elements(b: Draft, x: Operand) -> Operand:
    def suits(shape: Shape) -> bool:
        return shape.kind == "tensor" and DYNAMIC not in shape.dims and prod(shape.dims) <= 8

    type = b.shape(suits, x.type.element)
    return b.emit(f"{listed(b.operands(x, type.lanes))} : {type}", type)


def _indices(b: Draft, type: Type) -> str:
    return f"[{listed(b.position(bound(size)) for size in type.dims)}]"


@op("extract", _is_tensor)
def extract(b: Draft, x: Operand) -> Operand:
    return b.emit(f"{x}{_indices(b, b.known(x))} : {x.type}", x.type.member)


@op("insert", _is_tensor)
def insert(b: Draft, x: Operand) -> Operand:
    element = b.operand(x.type.member)
    return b.emit(f"{element} into {x}{_indices(b, b.known(x))} : {x.type}", x.type)


@op("dim", _has_dims)
def dim(b: Draft, x: Operand) -> Operand:
    """Mostly of a size that the type hides, as any other is folded at once."""
    hidden = [axis for axis, size in enumerate(x.type.dims) if size == DYNAMIC]
    if hidden and b.scope.constants and b.pick("hidden", (False, True, True), swept=False):
        return size_of(b, x, b.pick("axis", hidden))
    return b.emit(f"{x}, {b.position(x.type.rank)} : {x.type}", INDEX)


@op("cast", _has_dims)
def cast(b: Draft, x: Operand) -> Operand:
    def other(size: int, known: int) -> int:
        if known == DYNAMIC:
            return b.pick("dim", (DYNAMIC, 1, 2, 3, 4))
        changed = known if size == DYNAMIC else DYNAMIC
        return b.pick("dim", (size, changed, changed))

    sizes = b.known(x).dims
    type = x.type.sized(*map(other, x.type.dims, sizes))
    return b.sized(b.emit(f"{x} : {x.type} to {type}", type), map(max, sizes, type.dims))


def _window(
    b: Draft, whole: Type, sizes: list[int], written: Sequence[object] = ()
) -> tuple[str, list[int]]:
    """Where a slice of these sizes sits, and its dimensions. Any one number may be an operand.

    Sizes that are `written` already stay so.
    """
    offsets, strides = [], []
    for size, room in zip(sizes, map(bound, whole.dims), strict=True):
        strides.append(b.pick("stride", [n for n in (1, 2, 3) if (size - 1) * n < room], rare=3))
        offsets.append(b.pick("offset", range(room - (size - 1) * strides[-1])))
    lists: dict[str, list[object]] = {"offset": [*offsets], "size": [*sizes], "stride": [*strides]}
    dims = list(sizes)
    lists["size"] = [*written] or lists["size"]
    free = [name for name in lists if not (written and name == "size")]
    if dynamic := b.pick("dynamic", ("", *free), rare=2):
        axis = b.pick("axis", range(whole.rank))
        lists[dynamic][axis] = b.operand(INDEX, (str(lists[dynamic][axis]),))
        if dynamic == "size":
            dims[axis] = DYNAMIC
    return " ".join(f"[{listed(numbers)}]" for numbers in lists.values()), dims


def _slice(b: Draft, whole: Type) -> tuple[str, Type, list[int]]:
    """Where it sits, its type, and the sizes that this may hide."""
    return b.again(("slice", whole), lambda: _new_slice(b, whole))


def _new_slice(b: Draft, whole: Type) -> tuple[str, Type, list[int]]:
    sizes = [b.pick("size", range(1, bound(n) + 1)) for n in whole.dims]
    where, dims = _window(b, whole, sizes)
    kept = [axis for axis, size in enumerate(dims) if size != 1 or not b.chance("drop", 3)]
    return where, whole.sized(*(dims[axis] for axis in kept)), [sizes[axis] for axis in kept]


@op("extract_slice", _has_dims)
def extract_slice(b: Draft, x: Operand) -> Operand:
    where, type, sizes = _slice(b, b.known(x))
    b.note(("slice of", type), (x, where))
    return b.sized(b.emit(f"{x}{where} : {x.type} to {type}", type), sizes)


@op("insert_slice", _has_dims)
def insert_slice_into(b: Draft, x: Operand) -> Operand:
    where, type, _ = _slice(b, b.known(x))
    return b.emit(f"{b.operand(type)} into {x}{where} : {type} into {x.type}", x.type)


@op("insert_slice", _has_dims, "slice", swept=False)
def insert_slice(b: Draft, x: Operand) -> Operand:
    """Often where a slice like it was taken from, in that tensor or in another."""
    whole, where = b.recalled(("slice of", x.type)) or _room_for(b, x)
    whole = b.operand(whole.type) if b.chance("elsewhere", 3) else whole
    return b.emit(f"{x} into {whole}{where} : {x.type} into {whole.type}", whole.type)


def _room_for(b: Draft, x: Operand) -> tuple[Operand, str]:
    sizes = list(map(bound, b.known(x).dims))
    written = [size_of(b, x, axis) if n == DYNAMIC else n for axis, n in enumerate(x.type.dims)]
    if x.type.rank < 3 and b.chance("drop", 3):
        sizes.insert(axis := b.pick("dropped dim", range(x.type.rank + 1)), 1)
        written.insert(axis, 1)
    whole = b.operand(x.type.sized(*(size + b.pick("room", (0, 1, 2)) for size in sizes)))
    return whole, _window(b, whole.type, sizes, written)[0]
