"""The `scf` loops whose trips have no order. No trip reads or writes what another writes."""

from functools import partial

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Line, Operand, declared, listed, types_of, with_types
from strategies.ops.bodies import body, join
from strategies.ops.buffers import bound, holds_cells, is_buffer, is_cell, load, number, store
from strategies.ops.description import Family
from strategies.ops.loops import (
    Range,
    bindings,
    constant_range,
    counter_below,
    some_range,
)
from strategies.sheet import Section
from strategies.types import DYNAMIC, INDEX, Type, is_integer, is_plain, memref

family = Family("parallel", "", on_request=True)
FAMILIES = (family,)
op = family.op


def own_cells(b: Draft, x: Operand, rank: int) -> Operand:
    """A buffer that only this op's stores reach, so that trips in any order leave the same."""
    key = "own cells", x.type, rank
    has_views = any(is_buffer(each.type) and not b.is_argument(each) for each in b.visible)
    output = None if has_views or b.regions[-1].loops else b.recalled(key)
    if output not in b.visible or (b.before and output == b.before[1]):
        shape = memref(*[b.pick("size", (8, DYNAMIC))] + [8] * (rank - 1))
        output = b.note(key, b.argument(shape.of(str(x.type))))
    b.visible.remove(output)
    return output


def store_own_cell(b: Draft, value: Operand, output: Operand, counters: list[Operand]) -> None:
    first, *rest = counters
    if b.pick("next cell", (False, True), rare=4, swept=False):
        first = b.emit(f"{first}, {number(b, 1)} : index", INDEX, op="arith.addi")
    where = f"{output}[{listed([first, *rest])}]"
    if b.chance("updates", 3):
        value = join(b, value, load(b, output, where))
    b.regions[-1].pure = b.regions[-2].pure
    store(b, value, output, where)


def _head(counters: list[Operand], spans: list[Range]) -> str:
    lower, upper, step = (listed(span[part] for span in spans) for part in range(3))
    return f"({listed(counters)}) = ({lower}) to ({upper}) step ({step})"


@op("scf.parallel", holds_cells, "stage", swept=False)
def next_stage(b: Draft, x: Operand) -> Operand:
    """A loop after one that gave this buffer, which it may read, or write again."""
    return parallel(b, b.argument(x.type.member))


@op("scf.parallel", is_cell)
def parallel(b: Draft, x: Operand) -> Operand:
    spans = b.again(("spans", b.regions[-1].loops), partial(_new_spans, b))
    reduces = is_integer(x.type.element) and b.chance("reduces", since=18)
    output = None if reduces else own_cells(b, x, len(spans))
    start = b.operand(x.type) if reduces else None
    with b.region(loops=True, pure=True) as region:
        counters = [counter_below(b, INDEX, span.limit) for span in spans]
        value = body(b, join(b, x, counters[-1]) if b.chance("by counter") else x)
        if output:
            store_own_cell(b, value, output, counters)
        inner = region.braced("" if output else _reduce(b, value))
    if output and spans[1:] and b.pick("nested", (False, True), swept=False):
        nest = Line(f"{b.op} {_head([counters.pop()], [spans.pop()])} {inner}", (), acts=True)
        inner = Section([nest]).braced()
    head = _head(counters, spans)
    if not output:
        return b.emit(f"{head} init ({start}) -> {x.type} {inner}", x.type)
    b.results(f"{head} {inner}")
    b.visible.append(output)
    return output


def _new_spans(b: Draft) -> list[Range]:
    return [some_range(b, signed=False) for _ in range(b.pick("rank", (1, 1, 2)))]


def _reduce(b: Draft, value: Operand) -> str:
    kind = b.pick("kind", ("addi", "muli", "andi", "ori", "xori", "maxsi", "minui"))
    with b.region(pure=True) as region:
        pair = [b.parameter(value.type) for _ in range(2)]
        result = b.emit(f"{listed(pair)} : {value.type}", value.type, op=f"arith.{kind}")
    inner = region.braced(f"scf.reduce.return {with_types([result])}", f"^bb0({declared(pair)})")
    return f"scf.reduce({with_types([value])}) {inner}"


def _mapping(b: Draft, rank: int) -> str:
    """Which processors take the trips."""
    unit = b.pick("mapping", ("", "thread", "block"), rare=2, swept=False)
    units = listed(f"#gpu.{unit}<{axis}>" for axis in "yx"[-rank:])
    return unit and f" {{mapping = [{units}]}}"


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
    b.results(f"({listed(counters)}) = {bounds} {region.braced()}{_mapping(b, len(spans))}")
    b.visible.append(output)
    return output


def _has_rows(type: Type) -> bool:
    return type.kind == "tensor" and type.rank > 0 and is_plain(type.element)


def _rows_in_a_trip(b: Draft, step: int) -> Operand | int:
    """At most a step's."""
    way = b.pick("rows", ("static", "constant", "fewer"), rare=2, swept=False)
    if way == "fewer":
        return b.emit(f"{b.argument(INDEX)}, {number(b, step)} : index", INDEX, op="arith.minui")
    return number(b, step) if way == "constant" else step


@op("tensor.parallel_insert_slice", _has_rows, since=17)
@op("scf.forall", _has_rows, "slices", swept=False, since=17)
def forall_slices(b: Draft, x: Operand) -> Operand:
    """Each trip replaces its own rows. A second tensor may pass through."""
    if b.regions[-1].loops:
        raise Unfit
    rows, *rest = map(bound, b.known(x).dims)
    step = b.pick("step", [n for n in (1, 2, 3) if rows % n == 0])
    upper = b.pick("upper", (rows, rows - step))
    first = [x, *(b.operand(x.type) for _ in range(b.pick("others", (0, 0, 1), swept=False)))]
    with b.region(loops=True, pure=True) as region:
        row, outputs = counter_below(b, INDEX, rows), [b.parameter(x.type) for _ in first]
        del b.visible[-len(outputs) :]
        shared = outputs[0]
        count = _rows_in_a_trip(b, step)
        part = x.type.sized(step if count == step else DYNAMIC, *rest)
        numbers = [row] + [0] * len(rest), [count, *rest], [1] * x.type.rank
        where = " ".join(f"[{listed(each)}]" for each in numbers)
        source = shared if b.chance("in place") else b.argument(x.type)
        piece = b.emit(f"{source}{where} : {x.type} to {part}", part, op="tensor.extract_slice")
        b.sized(piece, (step, *rest))
        insert = f"{body(b, piece)} into {shared}{where} : {part} into {x.type}"
    inner = region.braced(f"scf.forall.in_parallel {{\n  tensor.parallel_insert_slice {insert}\n}}")
    head = f"({row}) = (0) to ({upper}) step ({step}) shared_outs({bindings(outputs, first)})"
    text = f"{head} -> ({types_of(first)}) {inner}{_mapping(b, 1)}"
    return b.results(text, *[x.type] * len(first), op="scf.forall")[0]
