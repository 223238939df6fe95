"""The `affine` dialect."""

from math import prod

from strategies.draft import Draft
from strategies.listing import Operand, listed, types_of, with_types
from strategies.ops.affine_maps import Inputs, affine_address
from strategies.ops.bodies import body, join
from strategies.ops.buffers import holds_cells, is_buffer, is_cell, some_buffer
from strategies.ops.description import Family, lanes
from strategies.ops.loops import (
    IN_MEMORY,
    bindings,
    carried,
    constant_range,
    empty_arm,
    next_values,
    output_for,
    stored,
)
from strategies.ops.parallel import own_cells
from strategies.ops.transfers import has_rows, run_in
from strategies.sheet import Index
from strategies.types import INDEX, Type, is_integer

family = Family("affine", "affine.", on_request=True)
FAMILIES = (family,)
op = family.op

_BASES = ((2, 4), (3, 2), (4,), (2, 3, 2), (1, 4), (4, 1, 2), (4, 4))


def _is_index(type: Type) -> bool:
    return type == INDEX


@op("apply min max", _is_index)
def apply(b: Draft, x: Operand) -> Operand:
    inputs = Inputs(b)
    results = [inputs.expression(inputs.name(x))]
    if b.op != "affine.apply":
        results += [inputs.expression() for _ in range(b.pick("others", (1, 1, 2, 0)))]
    return b.emit(inputs.applied("affine_map", f"-> ({listed(results)})"), INDEX)


def _basis(b: Draft) -> tuple[list[object], tuple[int, ...]]:
    """Often like the one before: its end, with other sizes in front, or merged or split there."""
    sizes = b.pick("basis", _BASES)
    if earlier := b.recalled("basis"):
        *front, last = earlier
        alike = earlier, (sizes[0], last), (*sizes[:2], last), (sizes[0], prod(earlier[-2:]))
        sizes = b.pick("like", (*alike, (*front, 2, max(last // 2, 1))))
    b.note("basis", sizes)
    basis: list[object] = [*sizes]
    if b.chance("dynamic", 4):
        axis = b.pick("axis", range(len(sizes)))
        basis[axis] = b.operand(INDEX, (str(sizes[axis]),))
    return basis, sizes


@op("delinearize_index", _is_index, since=20)
def delinearize(b: Draft, x: Operand) -> Operand:
    basis, _ = _basis(b)
    types = [INDEX] * (len(basis) + b.chance("no outer bound", 3))
    parts = b.results(f"{x} into ({listed(basis)}) : {listed(types)}", *types)
    return b.note("parts", parts)[b.pick("result", range(len(parts)))]


@op("linearize_index", _is_index, since=20)
def linearize(b: Draft, x: Operand) -> Operand:
    basis, sizes = _basis(b)
    count, parts = len(sizes) + b.chance("no outer bound", 3), b.recalled("parts") or []
    if x in parts[-count:]:
        indices = [*(b.operand(INDEX) for _ in range(count - len(parts))), *parts[-count:]]
    else:
        indices = b.operands(x, count)
    disjoint = "disjoint " * b.chance("disjoint")
    return b.emit(f"{disjoint}[{listed(indices)}] by ({listed(basis)}) : index", INDEX)


def _load(b: Draft, buffer: Operand, where: str = "") -> Operand:
    text = f"{where or affine_address(b, buffer)} : {buffer.type}"
    return b.emit(text, buffer.type.member, op="affine.load")


def _store(b: Draft, value: Operand, buffer: Operand, where: str = "") -> Operand:
    text = f"{value}, {where or affine_address(b, buffer)} : {buffer.type}"
    return b.write(buffer, text, op="affine.store")


op("load", is_buffer)(_load)
op("load", is_cell, "value", swept=False)(
    lambda b, x: join(b, x, _load(b, some_buffer(b, str(x.type))))
)
op("store", is_buffer)(lambda b, x: _store(b, b.operand(x.type.member), x))
op("store", is_cell, "value", swept=False)(lambda b, x: _store(b, x, some_buffer(b, str(x.type))))


@op("prefetch", is_buffer)
def prefetch(b: Draft, x: Operand) -> Operand:
    b.results(f"{affine_address(b, x)}, read, locality<1>, data : {x.type}", acts=True)
    return x


@op("vector_load", has_rows)
def vector_load(b: Draft, x: Operand) -> Operand:
    type = run_in(b, b.known(x))
    return b.emit(f"{affine_address(b, x, type.lanes)} : {x.type}, {type}", type)


@op("vector_store", has_rows)
def vector_store(b: Draft, x: Operand) -> Operand:
    value = b.operand(run_in(b, b.known(x)))
    where = affine_address(b, x, value.type.lanes)
    return b.write(x, f"{value}, {where} : {x.type}, {value.type}")


def _yield(*values: Operand) -> str:
    return f"affine.yield {with_types(values)}"


def _counter(b: Draft, lower: int, limit: int) -> Operand:
    counter = b.parameter(INDEX)
    b.indices.append(Index(counter, limit if lower >= 0 else 1 << 32, counts=True, affine=True))
    return counter


def _bound(b: Draft, constant: int, choice: str) -> str:
    """The greater or lesser of the constant and an expression keeps the trips few."""
    if not b.chance(choice, 5):
        return str(constant)
    inputs = Inputs(b)
    return f"{choice} {inputs.applied('affine_map', f'-> ({inputs.expression()}, {constant})')}"


@op("for", lanes())
@op("for", holds_cells, IN_MEMORY, swept=False)
def for_(b: Draft, x: Operand) -> Operand:
    lower, upper, step = constant_range(b)
    unknown = b.chance("unknown upper", 8)
    end = b.argument(INDEX) if unknown else _bound(b, upper, "min")
    bounds, output = f"{_bound(b, lower, 'max')} to {end} step {step}", output_for(b, x)
    first = [] if output else carried(b, x)
    with b.region(loops=True) as region:
        counter = _counter(b, lower, 0 if unknown else max(upper, 1))
        values = [b.parameter(x.type) for _ in first]
        if output:
            stored(b, x, output, "body", _load, _store)
        inner = region.braced(_yield(*next_values(b, values, first)) if first else "")
    if output:
        b.results(f"{counter} = {bounds} {inner}")
        return output
    text = f"{counter} = {bounds} iter_args({bindings(values, first)}) -> ({types_of(first)})"
    return b.emit_several(f"{text} {inner}", *(value.type for value in first))


@op("if", lanes())
@op("if", holds_cells, IN_MEMORY, swept=False)
def if_(b: Draft, x: Operand) -> Operand:
    inputs = Inputs(b)
    constraints = [
        f"{inputs.expression()} {b.pick('relation', ('>=', '>=', '=='))} 0"
        for _ in range(b.pick("constraints", (1, 1, 2)))
    ]
    if b.pick("decided", (False, True), rare=8, swept=False):  # As a simplification leaves it.
        constraints = [f"{b.pick('value', (0, 1))} == 0"]
    test, output = inputs.applied("affine_set", f": ({listed(constraints)})"), output_for(b, x)
    if output:
        with b.region() as region:
            stored(b, x, output, "body", _load, _store)
        b.results(f"{test} {' else '.join([region.braced(), *empty_arm(b)])}")
        return output
    arms = []
    for place, start in (("then", x), ("else", b.operand(x.type))):
        with b.region() as region:
            arms.append(region.braced(_yield(body(b, start, place))))
    return b.emit(f"{test} -> {x.type} {' else '.join(arms)}", x.type)


@op("parallel", is_cell)
def parallel(b: Draft, x: Operand) -> Operand:
    spans = [constant_range(b) for _ in range(b.pick("rank", (1, 1, 2)))]
    spans = [(abs(lower), upper, step) for lower, upper, step in spans]
    scalar = x.type.kind == "scalar" and is_integer(x.type.element) and x.type != INDEX
    output = None if scalar and b.chance("reduces") else own_cells(b, x, len(spans))
    with b.region(loops=True, pure=True) as region:
        counters = [_counter(b, lower, max(upper, 1)) for lower, upper, _ in spans]
        value = body(b, join(b, x, counters[-1]) if b.chance("by counter") else x)
        if output:
            region.pure = b.regions[-2].pure
            _store(b, value, output, f"{output}[{listed(counters)}]")
    lower, upper, step = (listed(span[part] for span in spans) for part in range(3))
    head = f"({listed(counters)}) = ({lower}) to ({upper}) step ({step})"
    if not output:
        kind = b.pick("kind", ("addi", "muli", "andi", "ori"))
        text = f'{head} reduce ("{kind}") -> ({x.type}) {region.braced(_yield(value))}'
        return b.emit(text, x.type)
    b.results(f"{head} {region.braced()}")
    b.visible.append(output)
    return output
