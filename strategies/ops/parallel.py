"""The `scf` loops whose trips have no order. No trip reads or writes what another writes."""

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, declared, listed, with_types
from strategies.ops.bodies import body, join
from strategies.ops.buffers import is_cell, load, number, store
from strategies.ops.description import Family
from strategies.ops.loops import (
    constant_range,
    counter_below,
    some_range,
)
from strategies.types import DYNAMIC, INDEX, Type, is_integer, is_plain, memref

family = Family("parallel", "", on_request=True)
FAMILIES = (family,)
op = family.op


def own_cells(b: Draft, x: Operand, rank: int) -> Operand:
    """A buffer that only this op's stores reach, so that trips in any order leave the same."""
    output = b.argument(memref(*[b.pick("size", (8, DYNAMIC))] + [8] * (rank - 1)).of(str(x.type)))
    b.visible.remove(output)
    return output


def store_own_cell(b: Draft, value: Operand, output: Operand, counters: list[Operand]) -> None:
    where = f"{output}[{listed(counters)}]"
    if b.chance("updates", 3):
        value = join(b, value, load(b, output, where))
    b.regions[-1].pure = b.regions[-2].pure
    store(b, value, output, where)


@op("scf.parallel", is_cell)
def parallel(b: Draft, x: Operand) -> Operand:
    spans = [some_range(b, signed=False) for _ in range(b.pick("rank", (1, 1, 2)))]
    reduces = is_integer(x.type.element) and b.chance("reduces", since=18)
    output = None if reduces else own_cells(b, x, len(spans))
    start = b.operand(x.type) if reduces else None
    with b.region(loops=True, pure=True) as region:
        counters = [counter_below(b, INDEX, span.limit) for span in spans]
        value = body(b, join(b, x, counters[-1]) if b.chance("by counter") else x)
        if output:
            store_own_cell(b, value, output, counters)
        inner = region.braced("" if output else _reduce(b, value))
    lower, upper, step = (listed(span[part] for span in spans) for part in range(3))
    head = f"({listed(counters)}) = ({lower}) to ({upper}) step ({step})"
    if not output:
        return b.emit(f"{head} init ({start}) -> {x.type} {inner}", x.type)
    b.results(f"{head} {inner}")
    b.visible.append(output)
    return output


def _reduce(b: Draft, value: Operand) -> str:
    kind = b.pick("kind", ("addi", "muli", "andi", "ori", "xori", "maxsi", "minui"))
    with b.region(pure=True) as region:
        pair = [b.parameter(value.type) for _ in range(2)]
        result = b.emit(f"{listed(pair)} : {value.type}", value.type, op=f"arith.{kind}")
    inner = region.braced(f"scf.reduce.return {with_types([result])}", f"^bb0({declared(pair)})")
    return f"scf.reduce({with_types([value])}) {inner}"


@op("scf.forall", is_cell, since=17)
def forall(b: Draft, x: Operand) -> Operand:
    spans = [constant_range(b) for _ in range(b.pick("rank", (1, 1, 2)))]
    spans = [(max(lower, 0), max(lower, upper), step) for lower, upper, step in spans]
    uppers = [number(b, upper) if b.chance("dynamic", 4) else upper for _, upper, _ in spans]
    output = own_cells(b, x, len(spans))
    with b.region(loops=True, pure=True) as region:
        counters = [counter_below(b, INDEX, max(upper, 1)) for _, upper, _ in spans]
        store_own_cell(b, body(b, x), output, counters)
    lower, step = (listed(span[part] for span in spans) for part in (0, 2))
    bounds = f"({lower}) to ({listed(uppers)}) step ({step})"
    b.results(f"({listed(counters)}) = {bounds} {region.braced()}")
    b.visible.append(output)
    return output


def _is_static_tensor(type: Type) -> bool:
    static = type.kind == "tensor" and DYNAMIC not in type.dims
    return static and type.rank > 0 and is_plain(type.element)


@op("tensor.parallel_insert_slice", _is_static_tensor, since=17)
def forall_slices(b: Draft, x: Operand) -> Operand:
    """Each trip replaces its own rows."""
    if b.regions[-1].loops:
        raise Unfit
    rows, *rest = x.type.dims
    step = b.pick("step", [n for n in (1, 2, 3) if rows % n == 0])
    upper, part = b.pick("upper", (rows, rows - step)), x.type.sized(step, *rest)
    with b.region(loops=True, pure=True) as region:
        row, shared = counter_below(b, INDEX, rows), b.parameter(x.type)
        b.visible.remove(shared)
        numbers = [row] + [0] * len(rest), part.dims, [1] * x.type.rank
        where = " ".join(f"[{listed(each)}]" for each in numbers)
        source = shared if b.chance("in place") else b.argument(x.type)
        piece = b.emit(f"{source}{where} : {x.type} to {part}", part, op="tensor.extract_slice")
        insert = f"{b.op} {body(b, piece)} into {shared}{where} : {part} into {x.type}"
    inner = region.braced(f"scf.forall.in_parallel {{\n  {insert}\n}}")
    head = f"({row}) = (0) to ({upper}) step ({step}) shared_outs({shared} = {x})"
    return b.emit(f"{head} -> ({x.type}) {inner}", x.type, op="scf.forall")
