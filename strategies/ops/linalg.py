"""The `linalg` dialect. An output is a tensor, a new buffer, or an input that is read in step."""

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, declared, listed, with_types
from strategies.ops.bodies import body, join
from strategies.ops.buffers import is_buffer, is_cell
from strategies.ops.description import Family
from strategies.ops.reshaping import filler
from strategies.types import DYNAMIC, INDEX, Dims, Shape, Type, is_integer, memref

family = Family("linalg", "linalg.", on_request=True)
FAMILIES = (family,)
op = family.op

_TRIPS = ((4,), (2, 3), (3, 2), (DYNAMIC,), (2, DYNAMIC), (1, 4), (2, 1, 2), (2, 0), ())


def _is_scalar(type: Type) -> bool:
    return type.kind == "scalar" and is_cell(type)


def _is_small_tensor(type: Type) -> bool:
    return type.kind == "tensor" and type.lanes <= 12 and _is_scalar(type.member)


def _groups(inputs: list[Operand], output: Operand) -> str:
    return f"ins({with_types(inputs)}) outs({with_types([output])})"


def _into(b: Draft, output: Operand, text: str, op: str = "") -> Operand:
    if is_buffer(output.type):
        return b.write(output, text, op=op)
    return b.emit(f"{text} -> {output.type}", output.type, op=op)


def _static(b: Draft, x: Operand) -> Type:
    """Only a tensor whose sizes are known can be computed."""
    if DYNAMIC in b.known(x).dims:
        raise Unfit
    return b.known(x)


def _destination(b: Draft, type: Type) -> Operand:
    """A tensor whose elements are all replaced."""
    if b.scope.version >= 16 and b.chance("empty"):
        return b.emit(f"() : {type}", type, op="tensor.empty")
    return b.operand(type)


@op("fill", _is_scalar, "tensor", swept=False, since=15)
def fill_tensor(b: Draft, x: Operand) -> Operand:
    def suits(shape: Shape) -> bool:
        return _is_small_tensor(shape.of(x.type.element)) and DYNAMIC not in shape.dims

    output = _destination(b, b.shape(suits, x.type.element))
    return _into(b, output, _groups([b.note(("filler", x.type), x)], output))


@op("fill", _is_small_tensor, "output", swept=False, since=15)
def fill_over(b: Draft, x: Operand) -> Operand:
    _static(b, x)
    return _into(b, x, _groups([filler(b, x.type.member)], x))


@op("copy", _is_small_tensor, "tensor", swept=False, since=15)
def copy_tensor(b: Draft, x: Operand) -> Operand:
    output = _destination(b, _static(b, x))
    return _into(b, output, _groups([x], output))


@op("fill", _is_scalar, since=15)
def fill(b: Draft, x: Operand) -> Operand:
    output = b.argument(memref(*b.pick("trips", _TRIPS)).of(x.type.element))
    return b.write(output, _groups([x], output))


def _beside(b: Draft, x: Operand) -> Operand:
    """A buffer of its sizes. One with a layout of its own may hold a cell twice."""
    if x.type.layout.strides is None and b.pick("in place", (False, True), rare=4, swept=False):
        return x
    return b.argument(x.type.sized(*x.type.dims))


@op("copy", is_buffer, since=15)
def copy(b: Draft, x: Operand) -> Operand:
    output = _beside(b, x)
    return b.write(output, _groups([x], output))


def _axes(b: Draft, trips: Dims) -> list[tuple[str, int]]:
    """Of an input: what indexes each axis, and its size."""
    axes = [(f"d{loop}", size) for loop, size in enumerate(trips)]
    ways = ["same", "transposed", "broadcast"] + ["strided", "window"] * (min(trips, default=1) > 0)
    way = b.pick("indexing", ways if trips else ways[:1])
    if way == "strided":
        return [("d0 * 2 + 1", trips[0] * 2), *axes[1:]]
    if way == "window":
        return [(" + ".join(name for name, _ in axes), sum(trips) - len(trips) + 1)]
    return {"same": axes, "transposed": axes[::-1], "broadcast": axes[1:]}[way]


def _trait(rank: int, indexings: list[list[str]], reductions: int = 0) -> str:
    loops = listed(f"d{loop}" for loop in range(rank))
    maps = (f"affine_map<({loops}) -> ({listed(axes)})>" for axes in indexings)
    kinds = ['"parallel"'] * (rank - reductions) + ['"reduction"'] * reductions
    return f"{{indexing_maps = [{listed(maps)}], iterator_types = [{listed(kinds)}]}}"


@op("generic", _is_small_tensor, "tensor", swept=False)
@op("generic", lambda type: is_buffer(type) and _is_scalar(type.member), "buffer", swept=False)
def elementwise(b: Draft, x: Operand) -> Operand:
    output = _beside(b, x) if is_buffer(x.type) else _destination(b, _static(b, x))
    with b.region(loops=True, pure=True) as region:
        parameters = [b.parameter(x.type.member) for _ in range(2)]
        b.visible.pop()
        value = parameters[0]
        if b.chance("computes"):  # A load in the body could see another trip's store.
            value = (
                join(b, value, b.operand(value.type, ("1", "2")))
                if is_buffer(x.type)
                else body(b, value)
            )
    inner = region.braced(f"linalg.yield {with_types([value])}", f"^bb0({declared(parameters)})")
    trait = _trait(x.type.rank, [[f"d{axis}" for axis in range(x.type.rank)]] * 2)
    return _into(b, output, f"{trait} {_groups([x], output)} {inner}")


@op("generic index", _is_scalar)
def generic(b: Draft, x: Operand) -> Operand:
    counts, element = b.op == "linalg.index", x.type.element
    trips = b.pick("trips", _TRIPS[:-1] if counts else _TRIPS)
    whole = [(f"d{loop}", size) for loop, size in enumerate(trips)]
    reduces = bool(trips) and is_integer(element) and b.chance("reduces")
    layouts = [whole, _axes(b, trips), whole[:-1] if reduces else whole]
    first, second, output = (
        b.argument(memref(*(size for _, size in axes)).of(element)) for axes in layouts
    )
    b.visible.remove(output)
    with b.region(loops=True, pure=True) as region:
        parameters = [b.parameter(x.type) for _ in range(4)]
        b.visible.remove(old := parameters[-1])
        value = join(b, join(b, parameters[1], parameters[2]), parameters[0])
        if counts:
            loop = b.pick("loop", range(len(trips)))
            value = join(b, value, b.emit(f"{loop} : index", INDEX))
        value = body(b, value)
        if reduces:  # In a way that any order of the trips agrees on.
            value = b.emit(f"{old}, {value} : {x.type}", x.type, op="arith.xori")
    inner = region.braced(f"linalg.yield {with_types([value])}", f"^bb0({declared(parameters)})")
    trait = _trait(len(trips), [[], *([at for at, _ in axes] for axes in layouts)], reduces)
    b.visible.append(output)
    text = f"{trait} {_groups([x, first, second], output)} {inner}"
    return b.write(output, text, op="linalg.generic")
