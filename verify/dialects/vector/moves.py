"""Ops that build a vector from lanes, take it apart, or rearrange it."""

from dataclasses import replace

import numpy as np

from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import require_same
from verify.dialects.vector.forms import (
    RANKED,
    Renamed,
    Size,
    fixed_length,
    has_zero_rank,
    require_result,
    sizes_of,
    vector,
    vector_of,
)
from verify.ir.attributes import storage_width
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers
from verify.ir.text.syntax import ANY_COUNT, Form, Spelling
from verify.ir.traits import PURE
from verify.ir.types import INDEX, Type, VectorType, element_of, lane_count, shape_of
from verify.semantics import carriers
from verify.semantics.lanes import Lanes, gather, grid, parts
from verify.semantics.machine import Machine

dialect = ChangingDialect(traits=PURE)
op = dialect.op

CONVERSION = "$0 $attrs : $T0 to $R"


def _splat_typing(op: Operation) -> None:
    require_same(vector(op.type).element, *op.operand_types)


def _gives_vector(op: Operation) -> bool:
    return isinstance(op.type, VectorType)


@op(
    "vector.splat",
    Form("$0 $attrs : $R", _splat_typing, 1),
    since=15,
    until=21,
    also=[
        Spelling("splat", "$0 $attrs : $R", until=14, when=_gives_vector),
        Spelling("vector.broadcast", CONVERSION, since=22, borrowed=True),
    ],
    later={14: has_zero_rank},
)
def splat(m: Machine, scalar: Lanes) -> Lanes:
    return m.spread(scalar, lane_count(m.op.type)) * lane_count(m.op.type)


def _broadcast_typing(op: Operation) -> None:
    [source], result = op.operand_types, vector(op.type)
    shape = sizes_of(source)
    pairs = zip(reversed(shape), reversed(sizes_of(result)), strict=False)
    require(
        source in (result.element, vector_of(shape, result.element))
        and len(shape) <= len(result.shape)
        and all(have in (Size(1), want) for have, want in pairs),
        f"cannot broadcast {source} to {result}",
    )


@op("vector.broadcast", Form(CONVERSION, _broadcast_typing, 1), later={14: has_zero_rank})
def broadcast(m: Machine, source: Lanes) -> Lanes:
    source = m.spread(source, lane_count(m.op.type))
    if len(source) == 1:
        return source * lane_count(m.op.type)
    numbers = grid(shape_of(m.op.operands[0].type))
    return gather(source, np.broadcast_to(numbers, shape_of(m.op.type)))


def _from_elements_typing(op: Operation) -> None:
    require_same(fixed_length(op.type).element, *op.operand_types)
    count = len(op.operands)
    require(count == lane_count(op.type), f"cannot fill {op.type} with {count} elements")


@op("vector.from_elements", Form("$* $attrs : $R", _from_elements_typing, ANY_COUNT), since=19)
def from_elements(m: Machine, *elements: Lanes) -> Lanes:
    return tuple(lane for [lane] in elements)


def _elements(op: Operation) -> list[Type]:
    source = fixed_length(op.operands[0].type)
    return [source.element] * lane_count(source)


def _to_elements_typing(op: Operation) -> None:
    require([result.type for result in op.results] == _elements(op), "gives one result per lane")


@op(
    "vector.to_elements",
    Form("$0 $attrs : $T0", _to_elements_typing, 1, ANY_COUNT, infer=_elements),
    since=21,
)
def to_elements(m: Machine, source: Lanes) -> list[Lanes]:
    return parts(source, 1)


def _shuffled(op: Operation) -> list[Type]:
    first = vector(op.operands[0].type)
    return [VectorType((len(op["mask"]), *first.shape[1:]), first.element)]


def _shuffle_typing(op: Operation) -> None:
    first, second = map(fixed_length, op.operand_types)
    require_same(first.element, second.element)
    alike = len(first.shape) == len(second.shape) and first.shape[1:] == second.shape[1:]
    require(alike, f"cannot shuffle {first} with {second}")
    require(op["mask"], "needs a mask that is not empty")
    rows = first.shape[0] + second.shape[0] if first.shape else 2
    for row in op["mask"]:
        require(-1 <= row < rows, f"has the mask index {row}, which is out of range")
    require_result(op, *_shuffled(op))


@op(
    "vector.shuffle",
    Form(
        "$0, $1 $mask $attrs : $T0, $T1",
        _shuffle_typing,
        2,
        attributes=(Integers("mask", dense_since=20),),
        infer=_shuffled,
    ),
    later={16: has_zero_rank, 20: lambda op: -1 in op["mask"]},
)
def shuffle(m: Machine, first: Lanes, second: Lanes) -> Lanes:
    row = VectorType(shape_of(m.op.type)[1:], element_of(m.op.type))
    rows = parts(first + second, lane_count(row))
    return tuple(lane for n in m["mask"] for lane in (m.poison(row) if n < 0 else rows[n]))


def _interleave_typing(op: Operation) -> None:
    require_same(*op.operand_types)
    source = vector(op.operands[0].type)
    *outer, last = source.shape or (1,)
    require_result(op, replace(source, shape=(*outer, 2 * last)))


@op("vector.interleave", Form("$0, $1 $attrs : $T0 -> $R", _interleave_typing, 2), since=19)
def interleave(m: Machine, even: Lanes, odd: Lanes) -> Lanes:
    return tuple(lane for pair in zip(even, odd, strict=True) for lane in pair)


def _deinterleave_typing(op: Operation) -> None:
    source = vector(op.operands[0].type, RANKED)
    *outer, last = source.shape
    require(last % 2 == 0, f"cannot halve {source}")
    require_result(op, replace(source, shape=(*outer, last // 2)))


@op("vector.deinterleave", Form("$0 $attrs : $T0 -> $RR", _deinterleave_typing, 1, 2), since=19)
def deinterleave(m: Machine, source: Lanes) -> list[Lanes]:
    return [source[::2], source[1::2]]


def _shape_cast_typing(op: Operation) -> None:
    source, result = vector(op.operands[0].type), vector(op.type)
    require_same(source.element, result.element)
    have, want = ((lane_count(type), len(type.scalable)) for type in (source, result))
    require(have == want, f"cannot cast {source} to {result}")


@op("vector.shape_cast", Form(CONVERSION, _shape_cast_typing, 1), later={17: has_zero_rank})
def shape_cast(m: Machine, source: Lanes) -> Lanes:
    return source


def _bitcast_typing(op: Operation) -> None:
    source, result = vector(op.operands[0].type), vector(op.type)
    have, want = (
        (
            len(type.shape),
            type.scalable,
            type.shape[:-1],
            lane_count(type) * storage_width(type.element),
        )
        for type in (source, result)
    )
    require(have == want, f"cannot cast {source} to {result}")


@op("vector.bitcast", Form(CONVERSION, _bitcast_typing, 1), later={14: has_zero_rank})
def bitcast(m: Machine, lanes: Lanes) -> Lanes:
    source, result = element_of(m.op.operands[0].type), element_of(m.op.type)
    if source == result:
        return lanes
    if INDEX in (source, result) and m.setup.index_width != storage_width(INDEX):
        raise Unsupported(f"vector.bitcast of a {m.setup.index_width}-bit index")
    return carriers.bitcast(m, lanes, source, result)


def _transpose_typing(op: Operation) -> None:
    source, order = vector(op.operands[0].type), op["permutation"]
    require(sorted(order) == list(range(len(source.shape))), "needs a permutation of its axes")
    require_result(op, vector_of([sizes_of(source)[axis] for axis in order], source.element))


PERMUTATION = Renamed("permutation", keys=("permutation", "transp"), dense_since=18, renamed_in=18)


@op(
    "vector.transpose",
    Form("$0, $permutation $attrs : $T0 to $R", _transpose_typing, 1, attributes=(PERMUTATION,)),
    later={16: has_zero_rank},
)
def transpose(m: Machine, source: Lanes) -> Lanes:
    return gather(source, grid(shape_of(m.op.operands[0].type)).transpose(m["permutation"]))
