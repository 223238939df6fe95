"""The `linalg` dialect on buffers. An output is a new buffer, so it overlaps no input."""

from strategies.draft import Draft
from strategies.listing import Operand, declared, listed, with_types
from strategies.ops.bodies import body, join
from strategies.ops.buffers import is_buffer, is_cell
from strategies.ops.description import Family
from strategies.types import DYNAMIC, INDEX, Dims, Type, is_integer, memref

family = Family("linalg", "linalg.", on_request=True)
FAMILIES = (family,)
op = family.op

_TRIPS = ((4,), (2, 3), (3, 2), (DYNAMIC,), (2, DYNAMIC), (1, 4), (2, 1, 2), ())


def _is_scalar(type: Type) -> bool:
    return type.kind == "scalar" and is_cell(type)


def _groups(inputs: list[Operand], output: Operand) -> str:
    return f"ins({with_types(inputs)}) outs({with_types([output])})"


@op("fill", _is_scalar, since=15)
def fill(b: Draft, x: Operand) -> Operand:
    output = b.argument(memref(*b.pick("trips", _TRIPS)).of(x.type.element))
    return b.write(output, _groups([x], output))


@op("copy", is_buffer, since=15)
def copy(b: Draft, x: Operand) -> Operand:
    output = b.argument(x.type.sized(*x.type.dims))
    return b.write(output, _groups([x], output))


def _axes(b: Draft, trips: Dims) -> list[tuple[str, int]]:
    """Of an input: what indexes each axis, and its size."""
    axes = [(f"d{loop}", size) for loop, size in enumerate(trips)]
    ways = ["same", "transposed", "broadcast"] + ["strided", "window"] * (DYNAMIC not in trips)
    way = b.pick("indexing", ways if trips else ways[:1])
    if way == "strided":
        return [("d0 * 2 + 1", trips[0] * 2), *axes[1:]]
    if way == "window":
        return [(" + ".join(name for name, _ in axes), sum(trips) - len(trips) + 1)]
    return {"same": axes, "transposed": axes[::-1], "broadcast": axes[1:]}[way]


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
    loops = listed(name for name, _ in whole)
    maps = (f"affine_map<({loops}) -> ({listed(at for at, _ in axes)})>" for axes in ([], *layouts))
    kinds = ['"parallel"'] * (len(trips) - reduces) + ['"reduction"'] * reduces
    trait = f"{{indexing_maps = [{listed(maps)}], iterator_types = [{listed(kinds)}]}}"
    b.visible.append(output)
    text = f"{trait} {_groups([x, first, second], output)} {inner}"
    return b.write(output, text, op="linalg.generic")
