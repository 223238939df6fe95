"""The branches and the ordered loops of `scf`."""

from strategies.draft import Draft
from strategies.listing import Operand, declared, listed, types_of, with_types
from strategies.ops.bodies import CONDITION, body, condition, join
from strategies.ops.buffers import holds_cells, is_buffer
from strategies.ops.description import INTEGER_PREDICATES, Family, lanes
from strategies.ops.loops import (
    IN_MEMORY,
    bindings,
    carried,
    counter_below,
    counter_of_for,
    empty_arm,
    is_carried,
    next_values,
    output_for,
    some_range,
    stored,
)
from strategies.sheet import Section
from strategies.types import BOOL, DYNAMIC, INDEX, SCALAR, Type

family = Family("structure", "", on_request=True)
FAMILIES = (family,)
op = family.op

_COUNTERS = ("index", "index", "index", "index", "i32", "i8")
_SIGNED = INTEGER_PREDICATES[:6]


def _is_dynamic(type: Type) -> bool:
    return is_carried(type) and DYNAMIC in type.dims


def _yield(*values: Operand) -> str:
    return f"scf.yield {with_types(values)}"


def _arm(b: Draft, x: Operand, place: str, extra: list[Operand] | None = None) -> str:
    with b.region() as region:
        start = b.operand(x.type) if b.pick(f"{place} of other", (False, True), rare=3) else x
        return region.braced(_yield(body(b, start, place), *(extra or ())))


@op("scf.if", lanes())
@op("scf.if", holds_cells, IN_MEMORY, swept=False)
def if_(b: Draft, x: Operand) -> Operand:
    output, test = output_for(b, x), condition(b, x)
    if output:
        arms = []
        for place in ("then", "else")[: b.pick("arms", (1, 2))]:
            with b.region() as region:
                stored(b, x, output, place)
            arms.append(region.braced())
        arms += empty_arm(b) if len(arms) == 1 else []
        b.results(f"{test} {' else '.join(arms)}")
        return output
    others = [b.operand(x.type) for _ in range(2 * b.chance("two results", 4))]
    then = _arm(b, x, "then", others[:1])
    if b.pick("guards", (False, True), rare=3, swept=False):  # Else `x` stays as it is.
        otherwise = Section().braced(_yield(x, *others[1:]))
    else:
        otherwise = _arm(b, x, "else", others[1:])
    types = [x.type] * (2 if others else 1)
    return b.emit_several(f"{test} -> ({listed(types)}) {then} else {otherwise}", *types)


@op("scf.if", is_buffer, "buffer", swept=False)
@op("arith.select", is_buffer, "buffer", swept=False)
def choose_buffer(b: Draft, x: Operand) -> Operand:
    test, (first, second) = b.operand(BOOL), b.operands(x, 2)
    if b.op == "arith.select":
        chosen = b.emit(f"{test}, {first}, {second} : {x.type}", x.type)
    else:
        arms = " else ".join(f"{{\n  {_yield(arm)}\n}}" for arm in (first, second))
        chosen = b.emit(f"{test} -> ({x.type}) {arms}", x.type)
    if not b.local.isdisjoint((first.name, second.name)):
        b.local.add(chosen.name)
    return chosen


@op("scf.index_switch", lanes(), since=16)
def index_switch(b: Draft, x: Operand) -> Operand:
    selector = b.operand(INDEX, ("0", "1", "2", "5"))
    cases = b.pick("cases", ((0,), (1, 2), (), (5, 0, 1), (-1, 4294967296)))
    arms = "".join(f"\ncase {case} {_arm(b, x, f'case {n}')}" for n, case in enumerate(cases))
    return b.emit(f"{selector} -> {x.type}{arms}\ndefault {_arm(b, x, 'default')}", x.type)


@op("scf.execute_region", lanes())
def execute_region(b: Draft, x: Operand) -> Operand:
    with b.region(branches=True) as region:
        end = _yield(body(b, x))
    return b.emit(f"-> {x.type} {region.braced(end)}", x.type)


@op("scf.for", lanes())
@op("scf.for", _is_dynamic, "dynamic", swept=False)
@op("scf.for", holds_cells, IN_MEMORY, swept=False)
def for_(b: Draft, x: Operand) -> Operand:
    type = SCALAR.of(b.pick("counter type", _COUNTERS[: 6 if b.scope.version >= 17 else 1]))
    unsigned = b.chance("unsigned", 5, since=22)
    span, output = some_range(b, type, signed=not unsigned), output_for(b, x)
    first = [] if output else carried(b, x)
    with b.region(loops=True) as region:
        counter, values = counter_of_for(b, type, span.limit), [b.parameter(x.type) for _ in first]
        if output:
            stored(b, x, output)
        inner = region.braced(_yield(*next_values(b, values, first)) if first else "")
    head = f"{'unsigned ' * unsigned}{counter} = {span.lower} to {span.upper} step {span.step}"
    tail = inner if type == INDEX else f": {type} {inner}"
    if output:
        b.results(f"{head} {tail}")
        return output
    text = f"{head} iter_args({bindings(values, first)}) -> ({types_of(first)}) {tail}"
    return b.emit_several(text, *(value.type for value in first))


@op("scf.while", lanes())
def while_(b: Draft, x: Operand) -> Operand:
    """It counts as a `for` does, and may do its work before the test or after it."""
    type = SCALAR.of(b.pick("counter type", _COUNTERS[3:5]))
    span = some_range(b, type)
    first = [span.lower, *carried(b, x)]
    with b.region(loops=True) as before:
        tested = [counter_below(b, type, None), *(b.parameter(x.type) for _ in first[1:])]
        passed = list(tested)
        if b.chance("works first", 3):
            passed[1] = body(b, tested[1], "before")
        predicate = b.pick("predicate", ("slt", "sle", "ult"), rare=3, swept=False)
        text = f"{predicate}, {tested[0]}, {span.upper} : {type}"
        goes_on = b.emit(text, BOOL, op="arith.cmpi")
        b.note(CONDITION, goes_on)
        if b.pick("works between", (False, True), rare=3, swept=False):
            passed[1] = body(b, passed[1], "between")
        extras = {"": [], "again": passed[1:2], "outer": [x], "condition": [goes_on]}
        forwarded = b.pick("also passed", tuple(extras), rare=3, swept=False)
        passed += extras[forwarded]
        order = b.pick("order", (1, -1), rare=3, swept=False)
        test = f"scf.condition({goes_on}) {with_types(passed[::order])}"
    with b.region(loops=True) as after:
        limit = span.limit if predicate == "slt" else None
        values = [counter_below(b, type, limit), *(b.parameter(each.type) for each in passed[1:])]
        handed = next_values(b, values[1 : len(first)], first[1:])
        if forwarded:
            handed[0] = join(b, handed[0], values[-1])
        if again := b.pick("tests again", ("", *[predicate] * 4, *_SIGNED), rare=2, swept=False):
            text = f"{again}, {values[0]}, {span.upper} : {type}"
            handed[0] = join(b, handed[0], b.emit(text, BOOL, op="arith.cmpi"))
        stepped = b.emit(f"{values[0]}, {span.step} : {type}", type, op="arith.addi")
    regions = (
        before.braced(test),
        after.braced(_yield(stepped, *handed), f"^bb0({declared(values[::order])})"),
    )
    signature = f"({types_of(first)}) -> ({types_of(passed[::order])})"
    text = f"({bindings(tested, first)}) : {signature} {' do '.join(regions)}"
    results = b.results(text, *(value.type for value in passed[::order]))[::order]
    return results[b.pick("result", [1, *range(len(results))], swept=False)]
