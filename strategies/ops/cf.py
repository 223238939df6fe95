"""Branches between blocks, in `cf` and in SPIR-V.

Each description writes a small graph that ends in a block which takes the result.
"""

from collections.abc import Sequence

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, declared, listed, with_types
from strategies.ops.bodies import CONDITION, body, condition, join
from strategies.ops.buffers import number
from strategies.ops.description import Family, lanes
from strategies.ops.loops import carried, constant_range, counter_below, next_values
from strategies.ops.spirv_composites import load, new_variable, storing
from strategies.types import BOOL, SCALAR, Type

family = Family("branch", "cf.", on_request=True)
spirv_flow = Family("spirv flow", "spirv.", on_request=True)
guards = Family("branch", "ub.", on_request=True)
FAMILIES = (family, spirv_flow, guards)

_I32 = SCALAR.of("i32")
_MORE = ("", "", "", "forks", "jumps, forks", "takes the condition")


def _labels(b: Draft, count: int) -> list[str]:
    """They take their numbers from values, which are unique."""
    labels = [f"^bb{b.parameter(BOOL).name[1:]}0" for _ in range(count)]
    del b.visible[-count:]
    return labels


def _to(label: str, *values: Operand) -> str:
    return f"{label}({with_types(values)})" if values else label


def _jump(b: Draft, label: str, *values: Operand) -> str:
    return f"{'spirv.Branch' if b.spirv else 'cf.br'} {_to(label, *values)}"


def _fork(b: Draft, test: Operand, then: str, otherwise: str) -> str:
    return f"{'spirv.BranchConditional' if b.spirv else 'cf.cond_br'} {test}, {then}, {otherwise}"


def _block(label: str, parameters: Sequence[Operand], lines: str = "") -> str:
    head = f"{label}({declared(parameters)})" if parameters else label
    return f"\n{head}:" + lines.replace("\n  ", "\n")


def _edge(b: Draft, x: Operand, end: str, place: str, *, swept: bool = True) -> tuple[str, str]:
    """A way to the last block, straight or through another: the successor, and that block.

    One that is not `swept` has a single form in a sweep, which passes a value of its own.
    """
    of_other = b.pick(f"{place} of other", (not swept, swept), rare=3 if swept else 0, swept=swept)
    start = b.operand(x.type) if of_other else x
    way = b.pick(place, ("straight", "passes", "passes", "uses", "uses"), swept=swept)
    if way == "straight" and not b.spirv:  # There, a block takes one value from each other block.
        return _to(end, start), ""
    [label], passed = _labels(b, 1), [start] * (way == "passes")
    more = "" if b.spirv else b.pick(f"{place} also", _MORE, swept=False)
    if test := more == "takes the condition" and b.recalled(CONDITION):
        passed.append(test)
    with b.region() as region:
        parameters = [b.parameter(value.type) for value in passed]
        result = body(b, parameters[0] if way == "passes" else start, place)
        result = join(b, result, parameters[-1]) if test else result
        last = _jump(b, end, result)
        if more.endswith("forks"):
            last = _fork(b, condition(b, result), _to(end, result), _to(end, b.operand(x.type)))
    lines = region.ended(last)
    if more.startswith("jumps"):  # As when a region has been inlined.
        [second] = _labels(b, 1)
        lines = f"\n{_jump(b, second)}{_block(second, [], lines)}"
    return _to(label, *passed), _block(label, parameters, lines)


def _structured(blocks: str, results: Sequence[Operand]) -> str:
    inner = f"\n{blocks}\nspirv.mlir.merge {with_types(results)}".rstrip().replace("\n", "\n  ")
    return "{" + inner.replace("\n  ^", "\n^") + "\n}"


def _graph(b: Draft, text: str, end: str, *types: Type) -> Operand:
    """Add the blocks, and go on in the last. SPIR-V's structured ops hold them in a region."""
    structured = b.op.startswith("spirv.mlir.")
    if not (structured or b.regions[-1].branches):
        raise Unfit
    b.size += 1
    results = [b.parameter(type) for type in types]
    text += _block(end, results)
    if not structured:
        b.verbatim(text, results)
        return results[b.pick("result", range(len(results)))]
    del b.visible[-len(results) :]
    return b.emit_several(f"-> {listed(types)} {_structured(text, results)}", *types)


@family.op("br", lanes())
@spirv_flow.op("Branch", lanes())
def jump(b: Draft, x: Operand) -> Operand:
    [end] = _labels(b, 1)
    successor, block = _edge(b, x, end, "next")
    return _graph(b, f"{b.op} {successor}{block}", end, x.type)


@family.op("cond_br", lanes())
@spirv_flow.op("BranchConditional", lanes())
@spirv_flow.op("mlir.selection", lanes(), since=21)
def fork(b: Draft, x: Operand) -> Operand:
    test, [end] = condition(b, x), _labels(b, 1)
    (then, first), (otherwise, second) = (_edge(b, x, end, arm) for arm in ("then", "else"))
    return _graph(b, _fork(b, test, then, otherwise) + first + second, end, x.type)


@spirv_flow.op("mlir.selection", lanes(), "variable", swept=False)
def fork_into_variable(b: Draft, x: Operand) -> Operand:
    """Each arm stores its value, as the conversion of an `scf.if` has it."""
    test, (*arms, end) = condition(b, x), _labels(b, 3)
    variable, text = new_variable(b, x.type), _fork(b, test, *arms)
    for place, label, start in zip(("then", "else"), arms, b.operands(x, 2), strict=True):
        with b.region() as region:
            value = body(b, start, place) if b.chance("computes") else start
        text += _block(label, [], region.ended(f"{storing(variable, value)}\n{_jump(b, end)}"))
    b.size += 1
    b.verbatim(f"{b.op} {_structured(text + _block(end, []), [])}", [variable])
    return load(b, variable, x.type)


@family.op("cond_br", lanes(), "loop")
@spirv_flow.op("mlir.loop", lanes(), since=21)
def loop(b: Draft, x: Operand) -> Operand:
    lower, upper, step = (number(b, n, _I32) for n in constant_range(b))
    if b.chance("unknown upper", 4):
        upper = b.argument(_I32)
    first, (head, trip, end) = carried(b, x), _labels(b, 3)
    less, add = ("spirv.SLessThan", "spirv.IAdd") if b.spirv else ("arith.cmpi slt,", "arith.addi")
    with b.region(loops=True) as header:
        counter, values = counter_below(b, _I32, None), [b.parameter(x.type) for _ in first]
        test = b.emit(f"{counter}, {upper} : i32", BOOL, op=less)
        with b.region() as region:
            handed = next_values(b, values, first)
            stepped = b.emit(f"{counter}, {step} : i32", _I32, op=add)
    text = _jump(b, head, lower, *first)
    text += _block(head, [counter, *values], header.ended(_fork(b, test, trip, _to(end, *values))))
    text += _block(trip, [], region.ended(_jump(b, head, stepped, *handed)))
    return _graph(b, text, end, *(value.type for value in first))


@family.op("switch", lanes())
@spirv_flow.op("Switch", lanes(), since=22)
def switch(b: Draft, x: Operand) -> Operand:
    type = SCALAR.of(b.pick("selector", ("i32",) if b.spirv else ("i32", "i8", "i64")))
    selector, [end] = b.operand(type, ("0", "1", "2", "-1")), _labels(b, 1)
    cases = ("default", *b.pick("cases", ((0,), (1, 2), (), (-1, 0, 100))))
    edges = [_edge(b, x, end, f"case {n}", swept=n == 1) for n in range(len(cases))]
    table = listed(f"{case}: {edge[0]}" for case, edge in zip(cases, edges, strict=True))
    blocks = "".join(block for _, block in edges)
    return _graph(b, f"{b.op} {selector} : {type}, [{table}]{blocks}", end, x.type)


@guards.op("unreachable", lanes(), since=22)
def guard(b: Draft, x: Operand) -> Operand:
    """A branch whose other way the program promises never to take."""
    test, (never, end) = b.argument(BOOL), _labels(b, 2)
    ways = [_to(end, x), never][:: b.pick("order", (1, -1))]
    return _graph(b, _fork(b, test, *ways) + _block(never, [], f"\n{b.op}"), end, x.type)


@family.op("assert", lanes())
def assert_(b: Draft, x: Operand) -> Operand:
    b.results(f'{condition(b, x)}, "holds"', acts=True)
    return x
