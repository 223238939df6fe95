"""What the ops with regions share: a body, a condition, and ways to join two values."""

from functools import partial

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.literals import typed
from strategies.ops.buffers import indices_into, is_buffer, is_cell, load, store
from strategies.ops.description import FLOAT_PREDICATES, INTEGER_PREDICATES
from strategies.types import (
    BOOL,
    DYNAMIC,
    INDEX,
    SCALAR,
    Type,
    is_float,
    is_integer,
    is_plain,
    is_storable,
    memref,
    width,
)

_JOINS = {
    "integer": ("arith.addi", "arith.addi", "arith.subi", "arith.xori", "arith.muli"),
    "bool": ("arith.xori", "arith.andi", "arith.ori"),
    "float": ("arith.addf", "arith.subf", "arith.mulf"),
    "spirv integer": ("spirv.IAdd", "spirv.ISub", "spirv.BitwiseXor"),
    "spirv bool": ("spirv.LogicalNotEqual", "spirv.LogicalAnd"),
    "spirv float": ("spirv.FAdd", "spirv.FMul"),
}
SCAFFOLDING = frozenset(
    {op for ops in _JOINS.values() for op in ops}
    | {f"arith.{name}" for name in ("cmpi", "cmpf", "index_cast", "extui", "trunci", "sitofp")}
    | {"vector.extract", "vector.broadcast", "vector.create_mask", "vector.constant_mask"}
)
"""The ops that are added to fill a region, a condition or a mask."""
CONDITION = "condition"


def join(b: Draft, x: Operand, y: Operand) -> Operand:
    """Plain arithmetic on `x`, and on `y` brought to its type. A dynamic tensor takes `y` in."""
    if not is_plain(x.type.element) or (is_buffer(x.type) and DYNAMIC in x.type.dims):
        raise Unfit
    if DYNAMIC in x.type.dims:
        element = converted(b, y, x.type.member)
        text = f"{element} into {x}[{indices_into(b, x)}] : {x.type}"
        return b.emit(text, x.type, op="tensor.insert")
    kind = "bool" if x.type.element == "i1" else "float" if is_float(x.type.element) else "integer"
    op = b.pick("join", _JOINS[f"spirv {kind}" if b.spirv else kind], swept=False)
    return b.emit(f"{x}, {converted(b, y, x.type)} : {x.type}", x.type, op=op)


def _cast(b: Draft, x: Operand, element: str) -> Operand:
    source = x.type.element
    if source == element:
        return x
    if "index" in (source, element) and is_integer(source) and is_integer(element):
        op = "index_cast"
    elif "index" in (source, element):
        return _cast(b, _cast(b, x, "i32"), element)
    elif is_float(source) != is_float(element):
        op = "fptosi" if is_float(source) else "sitofp"
    elif width(source) == width(element):
        return _cast(b, _cast(b, x, "f32"), element)
    elif is_float(source):
        op = "extf" if width(source) < width(element) else "truncf"
    else:
        op = "extui" if width(source) < width(element) else "trunci"
    type = x.type.of(element)
    return b.emit(f"{x} : {x.type} to {type}", type, op=f"arith.{op}")


def _one_element(b: Draft, x: Operand) -> Operand:
    if is_buffer(x.type):
        return load(b, x)
    if x.type.kind == "tensor":
        return b.emit(f"{x}[{indices_into(b, x)}] : {x.type}", x.type.member, op="tensor.extract")
    where = listed(b.pick("at", range(size), swept=False) for size in x.type.dims)
    text = f"{x}[{where}] : {x.type.member} from {x.type}"
    return b.emit(text, x.type.member, op="vector.extract")


def converted(b: Draft, x: Operand, type: Type) -> Operand:
    """A value of the type that depends on `x`."""
    if x.type == type:
        return x
    if b.spirv or not is_plain(type.element) or is_buffer(type) or DYNAMIC in type.dims:
        raise Unfit
    if x.type.shape == type.shape and is_plain(x.type.element):
        return _cast(b, x, type.element)
    if x.type.kind != "scalar":
        return converted(b, _one_element(b, x), type)
    if not is_plain(x.type.element):
        raise Unfit
    x = _cast(b, x, type.element)
    if type.kind == "tensor":
        return b.emit(f"{x} : {type}", type, op="tensor.splat")
    return b.emit(f"{x} : {x.type} to {type}", type, op="vector.broadcast")


def _next(b: Draft, x: Operand, type: Type, *, last: bool) -> Operand:
    if b.size >= b.max_ops:
        raise Unfit
    result = b.one_of([op for op in b.ops if op.takes(b, x.type)]).on(b, x)
    if b.is_spent(result) and result.type != type:
        result = x
    return converted(b, result, type) if last or not b.has_room else result


def _counter(b: Draft) -> Operand | None:
    counters = [index.value for index in reversed(b.indices) if index.counts]
    age = b.pick("counter", [None, *range(len(counters))], swept=False)
    return None if age is None else counters[age]


def _body(b: Draft, x: Operand, length: int) -> Operand:
    y = x
    for step in range(length):
        if step and not b.has_room:
            break
        build = partial(_next, b, y, x.type, last=step == length - 1)
        if result := b.attempt(f"step {step}", build):
            y = result
        elif not step:
            y = join(b, y, _counter(b) or b.operand(y.type))
    y = converted(b, y, x.type)
    if b.has_room and b.regions[-1].loops and b.chance("also", 3) and not is_buffer(y.type):
        # What is produced from arguments alone is the same in every trip.
        y = join(b, y, _counter(b) or b.produced("invariant", y.type) or b.argument(y.type))
    return y


def body(b: Draft, x: Operand, place: str = "body") -> Operand:
    """A few ops that lead from `x` to a value of its type, or none."""
    if not b.pick(f"{place} has ops", (False, *[True] * 5)):
        return x
    length = b.pick(f"{place} length", (1, 1, 2, 2, 3), swept=False)
    return b.attempt(place, partial(_body, b, x, length)) or x


def _comparison(b: Draft, x: Operand) -> Operand:
    floats = is_float(x.type.element)
    predicate = b.pick("predicate", FLOAT_PREDICATES[:-2] if floats else INTEGER_PREDICATES)
    text = f"{predicate}, {x}, {b.operand(x.type, ('0', '0', '1', '2', '4', '-1'))} : {x.type}"
    return b.emit(text, BOOL, op="arith.cmpf" if floats else "arith.cmpi")


def _negated(b: Draft, value: Operand) -> Operand:
    true = b.emit(typed("true", BOOL), BOOL, op="arith.constant")
    return b.emit(f"{value}, {true} : i1", BOOL, op="arith.xori")


def condition(b: Draft, x: Operand) -> Operand:
    """An i1 to branch on: an earlier one or its negation, or one that may guard a value."""
    if earlier := b.recalled(CONDITION):
        return _negated(b, earlier) if not b.spirv and b.chance("negated", 4) else earlier
    return b.note(CONDITION, _new_condition(b, x))


def _new_condition(b: Draft, x: Operand) -> Operand:
    tested = [index.value for index in b.indices if index.counts]
    tested += [x] * (x.type.kind == "scalar" and is_plain(x.type.element))
    sources = ["operand", "operand", "negated", *["comparison"] * 3 * bool(tested)]
    source = b.pick("condition", sources[:1] if b.spirv else sources, swept=False)
    if source == "comparison":
        return _comparison(b, tested[b.pick("tested", range(len(tested)))])
    value = x if x.type == BOOL and b.pick("own", (False, True), swept=False) else b.operand(BOOL)
    return _negated(b, value) if source == "negated" else value


def returned(b: Draft, x: Operand) -> Operand | None:
    """What a function returns when its chain ends in `x`. A kernel stores it instead."""
    if b.is_spent(x):
        return None
    if is_buffer(x.type):
        b.begin("memref.load")
        x = load(b, x, f"{x}[{listed(b.argument(INDEX) for _ in x.type.dims)}]")
    if b.workgroup is None:
        return x
    b.begin("memref.store")
    if not is_cell(x.type):
        x = converted(b, x, SCALAR.of(x.type.element if is_storable(x.type.element) else "i32"))
    ids = [index.value for index in b.indices if index.counts]
    ids = ids or [b.emit("x", INDEX, op="gpu.global_id")]
    output = b.argument(memref(DYNAMIC).of(str(x.type)))
    store(b, x, output, f"{output}[{ids[0]}]")
    return None
