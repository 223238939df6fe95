"""What loops share: their ranges, the values that they carry, and their bodies."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.bodies import body, join
from strategies.ops.buffers import is_buffer, is_cell, load, number, some_buffer, store
from strategies.sheet import Index
from strategies.types import INDEX, Type, is_plain, width

_MAX_NESTING = 2
_RANGES = (
    *((0, 2, 1), (0, 0, 1), (0, 1, 1), (0, 4, 1), (0, 3, 1), (1, 4, 1), (0, 4, 2), (0, 5, 2)),
    *((1, 8, 3), (3, 1, 1), (2, 3, 4), (4, 4, 2), (-2, 3, 2), (0, 6, 1), (0, 8, 4), (0, 7, 1)),
)
"""Lower bounds, upper bounds and steps: no trip, one, and a few, with even and uneven ends."""
_SWEPT_RANGES = 10
IN_MEMORY = "in memory"
"""The role of a loop or a branch that writes to the buffer which it is given."""
_STATEMENTS = ("store", "store", "store", "nest", "nest", "update", "store, nest", "store, store")


class Range(NamedTuple):
    lower: Operand
    upper: Operand
    step: Operand
    limit: int | None
    """What an `Index` says of the counter, if it can be one."""


def is_carried(type: Type) -> bool:
    return type.kind in ("scalar", "vector", "tensor") and is_plain(type.element)


def constant_range(b: Draft) -> tuple[int, int, int]:
    if b.regions[-1].loops >= _MAX_NESTING:
        raise Unfit
    return b.again(("range", b.regions[-1].loops), partial(_new_range, b))


def _new_range(b: Draft) -> tuple[int, int, int]:
    if b.regions[-1].loops:
        return b.pick("range", _RANGES[:_SWEPT_RANGES])
    rare = b.pick("other range", (False, True), rare=3, swept=False)
    return b.pick("range", _RANGES[_SWEPT_RANGES:] if rare else _RANGES[:_SWEPT_RANGES])


def _small(b: Draft, type: Type) -> Operand:
    """Of an argument, so that the trips are unknown but few."""
    mask = number(b, b.pick("most", (3, 7), swept=False), type)
    return b.emit(f"{b.argument(type)}, {mask} : {type}", type, op="arith.andi")


def some_range(b: Draft, type: Type = INDEX, *, signed: bool = True) -> Range:
    lower, upper, step = constant_range(b)
    lower = lower if signed else abs(lower)
    kinds = ["", "", "", "upper", "small upper", "small upper", "lower", "step", "shifted", "high"]
    kinds += ["high", "wide", "wide"] * (type != INDEX)
    kind = b.pick("bounds", kinds[:5] if b.regions[-1].loops else kinds, swept=False)
    kind = kind or b.pick("unknown upper", ("", "upper"), rare=16)
    if kind == "high" and type != INDEX:  # The counter nears the sign bit, or crosses it.
        shift = (1 << width(type.element) - 1) - (upper + step if signed else 2)
        lower, upper = lower + shift, upper + shift
    if kind == "wide":  # The counter strides over most of its type.
        scale = (1 << width(type.element)) // (abs(upper - lower) + 2 * step + 1)
        start = min(lower, upper) * scale + (signed << width(type.element) - 1)
        lower, upper, step = lower * scale - start, upper * scale - start, step * scale
    half = 1 << width(type.element) - 1
    bounds = [number(b, (n + half) % (2 * half) - half, type) for n in (lower, upper, step)]
    limit = max(upper, 1) if lower >= 0 else None
    if kind.endswith("upper"):
        bounds[1] = _small(b, type) if kind == "small upper" else b.operand(type, ("0", "3"))
        limit = limit and 0
    elif kind == "lower":
        bounds[0] = _small(b, type)
    elif kind == "step":
        bounds[2] = b.argument(type)
    elif kind == "shifted":
        bounds[0] = b.argument(type)
        span = number(b, min(upper - lower, half - 1), type)
        bounds[1], limit = b.emit(f"{bounds[0]}, {span} : {type}", type, op="arith.addi"), 0
    return Range(bounds[0], bounds[1], bounds[2], limit if type == INDEX else None)


def counter_below(b: Draft, type: Type, limit: int | None) -> Operand:
    """One that cannot address a buffer is given a limit that no buffer has."""
    counter = b.parameter(type)
    b.indices.append(Index(counter, 1 << 32 if limit is None else limit, counts=True))
    return counter


def counter_of_for(b: Draft, type: Type, limit: int | None) -> Operand:
    """The body may see only a sum or a product of it, as a tile's does."""
    name = b.pick("derived", ("", "arith.addi", "arith.muli"), rare=4, swept=False)
    counter = counter_below(b, type, limit)
    if name:
        b.visible.remove(b.indices.pop().value)
        derived = b.emit(f"{listed(b.operands(counter, 2))} : {type}", type, op=name)
        b.indices.append(Index(derived, 0 if type == INDEX else 1 << 32, counts=True))
    return counter


def carried(b: Draft, x: Operand) -> list[Operand]:
    """`x`, and perhaps others of its type."""
    return [x, *(b.operand(x.type) for _ in range(b.pick("others carried", (0, 0, 1))))]


def next_values(b: Draft, values: Sequence[Operand], first: Sequence[Operand]) -> list[Operand]:
    """What a trip hands on. A second value may swap, pass through, lag, restart or sum."""
    result = body(b, values[0])
    if len(values) == 1:
        return [result]
    ways = {
        "swaps": [values[1], result],
        "passes": [result, values[1]],
        "lags": [result, values[0]],
        "restarts": [result, first[1]],
        "repeats": [result, result],
        "sums": [result, result],
    }
    way = b.pick("second", tuple(ways), swept=False)
    return [result, join(b, values[1], result)] if way == "sums" else ways[way]


def bindings(values: Sequence[Operand], first: Sequence[Operand]) -> str:
    return listed(f"{value} = {start}" for value, start in zip(values, first, strict=True))


def output_for(b: Draft, x: Operand) -> Operand | None:
    """A buffer, for an op that stores in its regions and has no result."""
    if is_buffer(x.type):
        is_a_stage = x.name in b.written and b.pick("next stage", (False, True), swept=False)
        return some_buffer(b, x.type.element) if is_a_stage else x
    if is_cell(x.type) and b.pick("stores", (False, True), rare=3, swept=False):
        return some_buffer(b, str(x.type))
    return None


def _nest(b: Draft, output: Operand) -> Operand:
    inner = [op for op in b.ops if op.key[1] == IN_MEMORY and op.takes(b, output.type)]
    return b.one_of(inner).on(b, output)


def stored(
    b: Draft,
    x: Operand,
    output: Operand,
    place: str = "body",
    read: Callable[[Draft, Operand], Operand] = load,
    write: Callable[[Draft, Operand, Operand], Operand] = store,
) -> None:
    """The statements of a region. They store what comes of `x`, or of a cell if it is a buffer."""
    statements = b.pick(f"{place} statements", _STATEMENTS, swept=False).split(", ")
    for statement in statements if b.has_room else statements[:1]:
        if statement == "nest" and b.has_room and b.attempt("nest", partial(_nest, b, output)):
            continue
        value = x
        if is_buffer(x.type):
            value = read(b, some_buffer(b, x.type.element) if x == output else x)
        value = body(b, value, place)
        write(b, join(b, read(b, output), value) if statement == "update" else value, output)


def empty_arm(b: Draft) -> list[str]:
    """An `else` that other rewrites have emptied, or none."""
    return ["{\n}"] * b.pick("empty else", (0, 1), rare=4, swept=False)
