"""Plain loop nests that hand buffers on, as the stages of a kernel do.

Passes that reorder trips give up on most other loops, whose dependences they cannot analyse.
"""

from collections.abc import Sequence

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.bodies import join
from strategies.ops.buffers import is_cell
from strategies.ops.description import Family
from strategies.types import DYNAMIC, INDEX, Type, memref

family = Family("affine", "affine.", on_request=True)
FAMILIES = (family,)

_SUBSCRIPTS = (*["{own}"] * 5, "{own} + 1", "{own} + 1", "{any}", "0", "{trips} - {own}")


def _cell(b: Draft, buffer: Operand, counters: Sequence[Operand], trips: int) -> str:
    """In a nest that is deeper than the buffer, several trips meet each element."""
    subscripts = []
    for axis in range(buffer.type.rank):
        own, other = counters[min(axis, len(counters) - 1)], counters[-1 - axis % len(counters)]
        subscripts.append(b.pick("subscript", _SUBSCRIPTS).format(own=own, any=other, trips=trips))
    return f"{buffer}[{listed(subscripts)}] : {buffer.type}"


def _nest(
    b: Draft, x: Operand, inputs: Sequence[Operand], output: Operand, trips: int, depth: int
) -> None:
    def level(outer: list[Operand]) -> None:
        with b.region(loops=True) as region:
            counters = [*outer, b.parameter(INDEX)]
            if len(counters) < depth:
                level(counters)
            else:
                value = x
                for each in inputs:
                    read = b.emit(_cell(b, each, counters, trips), x.type, op="affine.load")
                    value = join(b, read, value)
                b.write(output, f"{value}, {_cell(b, output, counters, trips)}", op="affine.store")
        end = b.pick("end", (trips, trips - 1), rare=6)
        b.results(f"{counters[-1]} = 0 to {end} {region.braced()}", op="affine.for")

    level([])


def _between(b: Draft, type: Type) -> Operand:
    """The buffer that the first stage writes."""
    if not b.chance("scratch", 4):
        return b.argument(type)
    buffer = b.emit(f"() : {type}", type, op="memref.alloc")
    b.local.add(buffer.name)
    return buffer


def _seen_as(b: Draft, buffer: Operand) -> Operand:
    """Mostly itself, and else a view, which an analysis must look through."""
    if not b.chance("view", 8):
        return buffer
    type = buffer.type._replace(dims=(DYNAMIC, *buffer.type.dims[1:]))
    return b.emit(f"{buffer} : {buffer.type} to {type}", type, op="memref.cast")


@family.op("for", is_cell, "stages", swept=False)
def stages(b: Draft, x: Operand) -> Operand:
    if b.regions[-1].loops:
        raise Unfit
    trips, rank = b.pick("trips", (3, 2, 4)), b.pick("rank", (1, 2), rare=4)
    type = memref(*[trips + 1] * rank).of(str(x.type))
    first, between, last = b.argument(type), _between(b, type), b.argument(type)
    inputs = b.pick("first reads", ([first], [first], [], [between], [first, between]))
    _nest(b, x, inputs, between, trips, rank + b.chance("deeper", 5))
    inputs = [_seen_as(b, between), *b.pick("also reads", ([], [last], [first]), rare=3)]
    output = b.pick("output", (last, last, first, *[between] * (between.name not in b.local)))
    _nest(b, x, inputs, output, trips, rank + b.chance("deeper", 5))
    return output
