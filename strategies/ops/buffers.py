"""What the ops on buffers share: a buffer to use, an index into it, a load and a store."""

from collections.abc import Callable, Sequence
from math import prod

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.sheet import Index
from strategies.types import DYNAMIC, INDEX, Dims, Shape, Type, is_plain, is_storable

ASSUMED_SIZE = 4
"""Constant positions and sizes in a dynamic dimension stay below this."""


def bound(size: int) -> int:
    return ASSUMED_SIZE if size == DYNAMIC else size


def is_buffer(type: Type) -> bool:
    return type.kind == "memref"


def is_cell(type: Type) -> bool:
    """Whether a buffer may have it as its element."""
    row = type.kind == "vector" and type.rank == 1 and 1 < type.lanes <= 4
    return (type.kind == "scalar" or row) and is_plain(type.element) and is_storable(type.element)


def holds_cells(type: Type) -> bool:
    return is_buffer(type) and is_cell(type.member)


def times(*numbers: int) -> int:
    return 0 if 0 in numbers else DYNAMIC if DYNAMIC in numbers else prod(numbers)


def plus(*numbers: int) -> int:
    return DYNAMIC if DYNAMIC in numbers else sum(numbers)


def strides_of(buffer: Type | Shape) -> Dims:
    if buffer.layout.strides is not None:
        return buffer.layout.strides
    return tuple(times(*buffer.dims[axis + 1 :]) for axis in range(len(buffer.dims)))


def number(b: Draft, value: int, type: Type = INDEX) -> Operand:
    name = "spirv.Constant" if b.spirv else "arith.constant"
    return b.emit(f"{value} : {type}", type, op=name)


def size_of(b: Draft, x: Operand, axis: int) -> Operand:
    return b.emit(f"{x}, {number(b, axis)} : {x.type}", INDEX, op=f"{x.type.kind}.dim")


def some_buffer(b: Draft, element: str, suits: Callable[[Shape], bool] = bool) -> Operand:
    """Mostly one that is in use already, so that accesses meet."""
    if not is_storable(element):
        raise Unfit
    earlier = [
        value
        for value in reversed(b.visible)
        if is_buffer(value.type) and value.type.element == element and suits(value.type.shape)
        if suits(b.known(value).shape)
    ][:3]
    age = b.pick("buffer", [None, *range(len(earlier)), *range(len(earlier))], swept=False)
    if age is not None:
        return earlier[age]
    type = b.shape(lambda shape: shape.kind == "memref" and suits(shape), element)
    if b.ops and b.has_room and b.pick("made", (False, True), rare=3, swept=False):
        return _made_buffer(b, type, suits) or b.argument(type)
    return b.argument(type)


def _made_buffer(b: Draft, like: Type, suits: Callable[[Shape], bool]) -> Operand | None:
    """By another op of the swarm, such as a view."""

    def build() -> Operand:
        op = b.one_of([op for op in b.ops if op.takes(b, like)])
        made = op.on(b, b.argument(like))
        if not (is_buffer(made.type) and made.type.element == like.element):
            raise Unfit
        if not (suits(made.type.shape) and suits(b.known(made).shape)):
            raise Unfit
        return made

    return b.attempt("buffer", build)


def index_below(b: Draft, limit: int) -> Operand:
    """One that is in range always, or for some arguments."""
    fitting = [index for index in reversed(b.indices) if index.limit <= limit][:3]
    sources = ["argument", "argument", "constant", "constant"] + ["wrapped"] * b.has_room
    for age, index in enumerate(fitting):
        sources += [f"earlier {age}"] * (8 if index.counts else 3)
        sources += [f"after {age}"] * (index.limit < limit and b.has_room)
    source = b.pick("index", sources, swept=False)
    if source.startswith("earlier"):
        return fitting[int(source[-1])].value
    if source == "argument":
        index = Index(b.argument(INDEX), 0)
    elif source == "constant":
        at = b.pick("at", range(limit))
        index = Index(number(b, at), at + 1)
    elif source == "wrapped":
        text = f"{b.argument(INDEX)}, {number(b, limit)} : index"
        index = Index(b.emit(text, INDEX, op="arith.remui"), limit)
    else:
        before = fitting[int(source[-1])]
        value = b.emit(f"{before.value}, {number(b, 1)} : index", INDEX, op="arith.addi")
        index = Index(value, before.limit and before.limit + 1)
    b.indices.append(index)
    return index.value


def indices_into(b: Draft, whole: Operand, extents: Sequence[int] = ()) -> str:
    """From them, so many elements lie within its last dimensions."""
    dims = b.known(whole).dims
    extents = (1,) * (len(dims) - len(extents)) + tuple(extents)
    limits = [max(bound(size) - n + 1, 1) for size, n in zip(dims, extents, strict=True)]
    return b.again(("indices", limits), lambda: listed(index_below(b, n) for n in limits))


def address(b: Draft, buffer: Operand, extents: Sequence[int] = ()) -> str:
    return f"{buffer}[{indices_into(b, buffer, extents)}]"


def load(b: Draft, buffer: Operand, where: str = "") -> Operand:
    text = f"{where or address(b, buffer)} : {buffer.type}"
    return b.emit(text, buffer.type.member, op="memref.load")


def store(b: Draft, value: Operand, buffer: Operand, where: str = "") -> Operand:
    text = f"{value}, {where or address(b, buffer)} : {buffer.type}"
    return b.write(buffer, text, op="memref.store")
