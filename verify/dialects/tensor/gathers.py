"""Slices of size 1 at coordinates that a small tensor lists."""

from collections.abc import Callable

from verify.dialects.forms import is_integer, require_same
from verify.dialects.tensor.forms import (
    distinct,
    expect_sizes,
    tensor_type,
)
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers, Switch
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE
from verify.ir.types import (
    Type,
    element_of,
    shape_of,
)
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor, every_index, is_listed
from verify.semantics.views import index_in
from verify.terms.term import FALSE, TRUE, all_of, any_of

dialect = Dialect(traits=PURE)
op = dialect.op


def _kept(op: Operation, whole: Type, coordinates: Type, part: Type) -> list[int]:
    """The axes of the whole that a part has, after those that it shares with the coordinates."""
    shape, dims = tensor_type(whole).shape, op["dims"]
    *batch, count = tensor_type(coordinates).shape or (0,)
    require_same(element_of(whole), tensor_type(part).element)
    require(is_integer(element_of(coordinates)), f"cannot take coordinates from a {coordinates}")
    rising = list(dims) == sorted(set(dims) & set(range(len(shape))))
    require(dims and rising and count == len(dims), "needs a coordinate for each of its dimensions")
    every = list(range(len(shape)))
    for kept in (every, [axis for axis in every if axis not in dims]):
        if shape_of(part) == (*batch, *(1 if axis in dims else shape[axis] for axis in kept)):
            return kept
    raise IllTyped(f"has slices that do not make a {part}")


def _places(m: Machine, whole: Tensor, coordinates: Tensor) -> dict[Index, Index]:
    """The coordinates of each slice, by its place in the batch."""
    type, dims = tensor_type(m.op.operands[-1].type), m["dims"]
    if not is_listed(type):
        raise Unsupported(f"{m.op.name} at a large or dynamic tensor of coordinates")
    places = {}
    for batch in every_index(m, type.shape[:-1]):
        given = index_in(m, [coordinates.at((*batch, m.index(n))) for n in range(len(dims))])
        places[batch] = place = tuple(x.sext(m.setup.index_width) for x in given)
        outside = (x.uge(whole.sizes[axis]) for x, axis in zip(place, dims, strict=True))
        m.undefined_if(any_of(outside), "an index out of range")
    if m["unique"]:
        distinct(m, [(TRUE, place) for place in places.values()])
    return places


def _form(name: str, head: str, typing: Callable[[Operation], object], count: int) -> Form:
    dims = Integers("dims", keys=(f"{name}_dims",), dense_since=16)
    template = f"{head} {name}_dims($dims) $unique $attrs : $F"

    def check(op: Operation) -> None:
        typing(op)

    return Form(template, check, count, attributes=(dims, Switch("unique")))


def _gathered_axes(op: Operation) -> list[int]:
    return _kept(op, op.operands[0].type, op.operands[1].type, op.type)


@op("tensor.gather", _form("gather", "$0[$1]", _gathered_axes, 2), since=16)
def gather(m: Machine, source: Tensor, coordinates: Tensor) -> Tensor:
    kept, dims, rank = _gathered_axes(m.op), m["dims"], len(coordinates.sizes) - 1
    _places(m, source, coordinates)

    def at(index: Index) -> Lanes:
        place = dict(zip(kept, index[rank:], strict=True))
        for n, axis in enumerate(dims):
            [lane] = coordinates.at((*index[:rank], m.index(n)))
            place[axis] = lane.bits.sext(m.setup.index_width)
        return source.at(tuple(place[axis] for axis in sorted(place)))

    sizes = (m.index(1) if axis in dims else source.sizes[axis] for axis in kept)
    return Tensor.of((*coordinates.sizes[:-1], *sizes), at)


def _scattered_axes(op: Operation) -> list[int]:
    part, dest, coordinates = op.operand_types
    require_same(dest, op.type)
    require(op["unique"], "needs the word 'unique'")
    return _kept(op, dest, coordinates, part)


@op("tensor.scatter", _form("scatter", "$0 into $1[$2]", _scattered_axes, 3), since=16)
def scatter(m: Machine, part: Tensor, dest: Tensor, coordinates: Tensor) -> Tensor:
    kept, dims, places = _scattered_axes(m.op), m["dims"], _places(m, dest, coordinates)
    sizes = (m.index(1) if axis in dims else dest.sizes[axis] for axis in kept)
    expect_sizes(m, part, (*coordinates.sizes[:-1], *sizes))

    def at(index: Index) -> Lanes:
        lanes = dest.at(index)
        rest = tuple(m.index(0) if axis in dims else index[axis] for axis in kept)
        for batch, place in places.items():
            here = all_of(index[axis].eq(x) for axis, x in zip(dims, place, strict=True))
            if here is not FALSE:
                lanes = m.select(here, part.at(batch + rest), lanes)
        return lanes

    return Tensor.of(dest.sizes, at)
