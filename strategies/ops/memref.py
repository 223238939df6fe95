"""The `memref` ops that make, read and write buffers."""

from itertools import product

from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.literals import literal
from strategies.ops.bodies import body, join
from strategies.ops.buffers import (
    address,
    bound,
    index_below,
    is_buffer,
    is_cell,
    load,
    number,
    some_buffer,
    store,
)
from strategies.ops.description import Family
from strategies.ops.transfers import is_row
from strategies.ops.views import first_rows
from strategies.sheet import Index
from strategies.types import DYNAMIC, INDEX, Placement, Type, is_float, is_sized, memref, tensor

family = Family("access", "memref.", on_request=True)
FAMILIES = (family,)
op = family.op

_INTEGER_KINDS = ("addi", "andi", "ori", "maxs", "maxu", "mins", "minu", "muli", "assign")
_FLOAT_KINDS = ("addf", "mulf", "maximumf", "minimumf", "assign")
_SPACES = {"memref.alloc": 3, "memref.alloca": 6}  # Workgroup and Function, where they lower.
_FRESH_DIMS = ((2,), (1,), (3,), (4,), (), (2, 2), (8,), (DYNAMIC,))


def _has_dims(type: Type) -> bool:
    return is_buffer(type) and type.rank > 0


def _holds_numbers(type: Type) -> bool:
    return is_buffer(type) and is_sized(type.element)


op("load", is_buffer)(load)


@op("load", is_cell, "value", swept=False)
def load_and_join(b: Draft, x: Operand) -> Operand:
    return join(b, x, load(b, some_buffer(b, str(x.type))))


@op("load", lambda type: type == INDEX, "index", swept=False)
def load_at(b: Draft, x: Operand) -> Operand:
    element = b.element(is_sized, x.type).element
    buffer = some_buffer(b, element, lambda shape: len(shape.dims) > 0)
    if b.chance("wrapped"):
        x = b.emit(f"{x}, {number(b, bound(buffer.type.dims[0]))} : index", INDEX, op="arith.remui")
    rest = [index_below(b, bound(size)) for size in buffer.type.dims[1:]]
    return load(b, buffer, f"{buffer}[{listed([x, *rest])}]")


@op("store", is_buffer)
def store_into(b: Draft, x: Operand) -> Operand:
    return store(b, b.operand(x.type.member), x)


@op("store", is_cell, "value", swept=False)
def store_value(b: Draft, x: Operand) -> Operand:
    return store(b, x, some_buffer(b, str(x.type)))


def _atomic(b: Draft, value: Operand, buffer: Operand) -> Operand:
    kinds: tuple[str, ...] = _FLOAT_KINDS if is_float(value.type.element) else _INTEGER_KINDS
    if b.scope.version >= 22 and not is_float(value.type.element):
        kinds += ("xori",)
    types = f"({value.type}, {buffer.type}) -> {value.type}"
    text = f"{b.pick('kind', kinds)} {value}, {address(b, buffer)} : {types}"
    return b.results(text, value.type, acts=True)[0]


@op("atomic_rmw", _holds_numbers)
def atomic_on(b: Draft, x: Operand) -> Operand:
    return _atomic(b, b.operand(x.type.member), x)


@op(
    "atomic_rmw",
    lambda type: type.kind == "scalar" and is_sized(type.element),
    "value",
    swept=False,
)
def atomic_with(b: Draft, x: Operand) -> Operand:
    return _atomic(b, x, some_buffer(b, x.type.element))


@op("generic_atomic_rmw", _holds_numbers)
def generic_atomic(b: Draft, x: Operand) -> Operand:
    where, type = address(b, x), x.type.member
    other = b.operand(type)
    with b.region(pure=True) as region:
        old = b.parameter(type)
        end = f"memref.atomic_yield {join(b, old, other)} : {type}"
    text = f"{where} : {x.type} {region.braced(end, f'^bb0({old}: {type})')}"
    return b.results(text, type, acts=True)[0]


def _fresh(b: Draft, x: Operand, name: str) -> Operand:
    """A new buffer with `x` in it. Other elements may stay unwritten."""
    dims = b.pick("dims", _FRESH_DIMS)
    space = _SPACES[name] if b.chance("space") and DYNAMIC not in dims else 0
    type = Type("memref", dims, str(x.type), Placement(space=space))
    sizes = [number(b, bound(size)) for size in dims if size == DYNAMIC]
    buffer = b.emit(f"({listed(sizes)}) : {type}", type, op=name)
    b.local.add(buffer.name)
    if b.pick("filled", (False, True), swept=False) and type.lanes <= 3 and DYNAMIC not in dims:
        for cell, at in enumerate(product(*map(range, dims))):
            indices = [number(b, n) for n in at]
            b.indices += [Index(index, n + 1) for index, n in zip(indices, at, strict=True)]
            store(b, b.operand(x.type) if cell else x, buffer, f"{buffer}[{listed(indices)}]")
        return buffer
    return store(b, x, buffer)


@op("alloc alloca", is_cell)
def allocate(b: Draft, x: Operand) -> Operand:
    return _fresh(b, x, b.op)


@op("alloc alloca", is_row, "lanes", swept=False)
def spill(b: Draft, x: Operand) -> Operand:
    """A new buffer with an element for each lane, so that none is unwritten."""
    type = Type("memref", x.type.dims, x.type.element)
    buffer = b.emit(f"() : {type}", type)
    b.local.add(buffer.name)
    text = f"{x}, {buffer}[{number(b, 0)}] : {type}, {x.type}"
    return b.write(buffer, text, op="vector.store")


@op("dealloc", is_cell)
def deallocate(b: Draft, x: Operand) -> Operand:
    start = len(b.visible)
    buffer = _fresh(b, x, "memref.alloc")
    result = body(b, load(b, buffer))
    b.write(buffer, f"{buffer} : {buffer.type}")
    b.visible[start:] = [value for value in b.visible[start:] if not is_buffer(value.type)]
    return result


@op("alloca_scope", is_cell)
def alloca_scope(b: Draft, x: Operand) -> Operand:
    with b.region() as region:
        result = body(b, load(b, _fresh(b, x, "memref.alloca")))
    end = f"memref.alloca_scope.return {result} : {x.type}"
    return b.emit(f"-> ({x.type}) {region.braced(end)}", x.type)


@op("get_global", lambda type: is_cell(type) and type.kind == "scalar")
def get_global(b: Draft, x: Operand) -> Operand:
    """A constant one is read at once, so that no later op writes to it."""
    type = Type("memref", b.pick("dims", _FRESH_DIMS[:-1]), x.type.element)
    name, constant = f"@g{len(b.symbols)}", b.chance("constant")
    if constant:
        contents = literal(b.chooser, "contents", tensor(*type.dims).of(type.element))
        b.symbols[name] = f'memref.global "private" constant {name} : {type} = {contents}'
    else:
        b.symbols[name] = f"memref.global {name} : {type} = uninitialized"
    buffer = b.emit(f"{name} : {type}", type)
    if not constant:
        return store(b, x, buffer)
    b.visible.remove(buffer)
    return join(b, x, load(b, buffer))


@op("copy", is_buffer)
def copy(b: Draft, x: Operand) -> Operand:
    """The other buffer is a new one, as the two must not overlap."""
    whole, x = x, first_rows(b, x)
    other = b.argument(x.type if b.chance("same layout") else x.type.sized(*x.type.dims))
    source, to = (other, x) if b.chance("into") else (x, other)
    b.write(to, f"{source}, {to} : {source.type} to {to.type}")
    if to is x:
        b.written.add(whole.name)
    return to if to is other and to.type.lanes else whole


@op("dim", _has_dims)
def dim(b: Draft, x: Operand) -> Operand:
    axis = b.operand(INDEX, tuple(map(str, range(x.type.rank))))
    return b.emit(f"{x}, {axis} : {x.type}", INDEX)


@op("prefetch", is_buffer)
def prefetch(b: Draft, x: Operand) -> Operand:
    b.results(f"{address(b, x)}, read, locality<1>, data : {x.type}", acts=True)
    return x


@op("realloc", is_cell, since=16)
def reallocate(b: Draft, x: Operand) -> Operand:
    old, new = (memref(b.pick("size", sizes)).of(str(x.type)) for sizes in ((1, 2), (4, 1, 2)))
    buffer = store(b, x, b.emit(f"() : {old}", old, op="memref.alloc"))
    b.visible.remove(buffer)
    (grown,) = b.results(f"{buffer} : {old} to {new}", new, acts=True)
    b.local.add(grown.name)
    if b.pick("scratch", (False, True), rare=4, swept=False):  # Nothing reads what is stored.
        store(b, x, grown)
        return x
    return grown


op("rank", is_buffer)(lambda b, x: b.emit(f"{x} : {x.type}", INDEX))
