"""Vector ops that combine lanes, from the left, by the pattern of the matching `arith` op."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import accumulate
from math import prod

import numpy as np

from verify.ir.program import Operation, Value
from verify.ir.types import FloatType, IntType, lane_count
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.grids import Grid, grid, grids, ungrid
from verify.lowering.pattern import Pattern, pattern
from verify.lowering.patterns import casts, floats, integers, math
from verify.lowering.type_converter import MAX_UNROLLED, scalar_of, width_of

_ON_INTEGERS = {
    "add": integers.add,
    "mul": integers.multiply,
    "and": integers.and_,
    "or": integers.or_,
    "xor": integers.xor,
    "minui": integers.minu,
    "minsi": integers.mins,
    "maxui": integers.maxu,
    "maxsi": integers.maxs,
}
_ON_FLOATS = {
    "add": floats.add,
    "mul": floats.multiply,
    "minnumf": floats.minnum,
    "maxnumf": floats.maxnum,
    "minimumf": floats.minimum,
    "maximumf": floats.maximum,
    "minimumnumf": floats.minimumnum,
    "maximumnumf": floats.maximumnum,
}


def _is_float(op: Operation) -> bool:
    return isinstance(scalar_of(op.type), FloatType)


def _combiner(op: Operation, kind: str) -> Pattern:
    element = scalar_of(op.type)
    if kind in ("min", "max"):  # In version 13, the element type says which.
        is_unsigned = isinstance(element, IntType) and element.signedness == "u"
        kind += "numf" if _is_float(op) else "ui" if is_unsigned else "si"
    if found := (_ON_FLOATS if _is_float(op) else _ON_INTEGERS).get(kind):
        return found
    raise Declined(f"no pattern combines {element} by '{kind}'")


def _combine(op: Operation, start: Sequence[Value], terms: Sequence[Value], emit: Builder) -> Value:
    """Only a float sum or product depends on the order, and it begins with the accumulator."""
    ordered = _is_float(op) and op["kind"] in ("add", "mul")
    operands = [*start, *terms] if ordered or op.name != "vector.reduction" else [*terms, *start]
    return reduce(partial(_combiner(op, op["kind"]), op, emit=emit), operands)


def _rows(emit: Builder, lanes: Grid, length: int) -> list[Value]:
    return [ungrid(emit, row) for row in lanes.reshape(-1, length)]


@pattern("vector.reduction")
def reduction(op: Operation, source: Value, *start: Value, emit: Builder) -> Value:
    return _combine(op, start, emit.lanes(source), emit)


@pattern("vector.multi_reduction")
def multi_reduction(op: Operation, source: Value, *start: Value, emit: Builder) -> Value:
    [lanes], axes = grids(op, [source], emit), sorted(set(op["dims"]))
    if not set(axes) <= set(range(lanes.ndim)):
        raise Declined("no pattern reduces along an axis that the vector lacks")
    if not axes:
        return source
    leading = np.moveaxis(lanes, axes, range(len(axes)))
    return _combine(op, start, _rows(emit, leading, lane_count(op.type)), emit)


@pattern("vector.outerproduct")
def outerproduct(op: Operation, left: Value, right: Value, *start: Value, emit: Builder) -> Value:
    rows, columns = np.meshgrid(*grids(op, [left, right], emit), indexing="ij")
    a, b = ungrid(emit, rows), ungrid(emit, columns)
    if start and _is_float(op) and op["kind"] == "add":  # MLIR guarantees that this is fused.
        return math.call(emit, "fma", a, b, *start)
    return _combine(op, start, [_combiner(op, "mul")(op, a, b, emit=emit)], emit)


def _promote(op: Operation, value: Value, emit: Builder) -> Value:
    """A factor in the result's element type. Integers count as signed."""
    source, result = scalar_of(op.operands[0].type), scalar_of(op.type)
    if isinstance(source, FloatType) != _is_float(op) or width_of(source) > width_of(result):
        raise Declined(f"no pattern contracts {source} into {result}")
    return (casts.convert_float if _is_float(op) else casts.sign_extend)(op, value, emit=emit)


@pattern("vector.contract")
def contract(op: Operation, left: Value, right: Value, start: Value, emit: Builder) -> Value:
    """One product of whole vectors for each step of the reduction loops."""
    factors = grids(op, [_promote(op, left, emit), _promote(op, right, emit)], emit)
    *inputs, kept = op["maps"]
    extents = {
        loop: size
        for axes, lanes in zip(inputs, factors, strict=True)
        for loop, size in zip(axes, lanes.shape, strict=True)
    }
    loops = [*sorted(extents.keys() - kept), *kept]
    if prod(extents.values()) > MAX_UNROLLED:
        raise Declined(f"{op.name} has more than {MAX_UNROLLED:,} products to unroll")
    steps = dict(zip(loops, np.indices([extents[loop] for loop in loops]), strict=True))
    lefts, rights = (
        _rows(emit, lanes[tuple(steps[loop] for loop in axes)], lane_count(op.type))
        for axes, lanes in zip(inputs, factors, strict=True)
    )
    multiply = partial(_combiner(op, "mul"), op, emit=emit)
    return _combine(op, [start], list(map(multiply, lefts, rights)), emit)


@pattern("vector.scan")
def scan(op: Operation, source: Value, initial: Value, emit: Builder) -> list[Value]:
    lanes, start = grids(op, [source, initial], emit)
    axis = op["reduction_dim"]
    rows = _rows(emit, np.moveaxis(lanes, axis, 0), start.size)
    step = partial(_combiner(op, op["kind"]), op, emit=emit)
    totals = list(accumulate(rows if op["inclusive"] else [initial, *rows[:-1]], step))
    scanned = np.stack([grid(emit, total, start.shape) for total in totals], axis)
    return [ungrid(emit, scanned), totals[-1]]
