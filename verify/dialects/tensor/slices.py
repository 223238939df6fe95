"""Slices, and tensors laid side by side."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import compatible, filled, require_indices
from verify.dialects.slices import (
    BOUNDS,
    dynamic_counts,
)
from verify.dialects.tensor.forms import (
    as_declared,
    countable_if,
    expect_sizes,
    overlaid,
    sizes_from,
    tensor_type,
)
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Count
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import SPECULATABLE, UPDATES
from verify.ir.types import (
    DYNAMIC,
    Type,
    shape_of,
)
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor
from verify.semantics.views import index_in
from verify.terms.term import FALSE, TRUE, Term, all_of, any_of, ite

dialect = Dialect(traits=SPECULATABLE)
op = dialect.op
updating = Dialect(ops=dialect.ops)  # Not pure: it has no result, yet is never dead.


def _kept_axes(sizes: Sequence[int], part: Type) -> list[int]:
    """The axes of a slice that its type keeps: any of static size 1 may be left out."""
    shape = shape_of(part)
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        if shape[len(kept) : len(kept) + 1] == (size,):
            kept.append(axis)
    dropped = {size for axis, size in enumerate(sizes) if axis not in kept}
    require(len(kept) == len(shape) and dropped <= {1}, f"has sizes that do not make a {part}")
    return kept


def _require_slice(op: Operation, part: Type, whole: int) -> None:
    type = tensor_type(op.operands[whole].type)
    require_same(type.element, tensor_type(part).element)
    for attr in BOUNDS:
        require(len(op[attr.name]) == len(type.shape), f"needs {attr.name} for each axis of {type}")
    require_indices(op.operand_types[whole + 1 :], sum(dynamic_counts(op)))
    _kept_axes(op["sizes"], part)


class _Span(NamedTuple):
    """A slice along one axis."""

    offset: Term
    size: Term
    stride: Term

    def inside(self, limit: Term) -> Term:
        """An empty span may start at the very end."""
        offset, size, stride, end = (term.sext(2 * term.width) for term in (*self, limit))
        last = offset + (size - 1) * stride
        return ite(size.eq(0), offset.ule(end), offset.ult(end) & last.ult(end))

    def step_to(self, coordinate: Term) -> tuple[Term, Term]:
        """The step that reaches a coordinate, and whether one does."""
        distance = coordinate - self.offset
        if self.stride.value == 1:
            return distance, distance.ult(self.size)
        stride = ite(self.stride.eq(0), distance.like(1), self.stride)
        step = distance.sdiv(stride)
        return step, distance.srem(stride).eq(0) & step.ult(self.size)


def _spans(m: Machine, whole: Tensor, operands: Iterable[Lanes]) -> list[_Span]:
    dynamic = iter(index_in(m, operands))
    offsets, sizes = filled(m, m["offsets"], dynamic), sizes_from(m, m["sizes"], dynamic)
    spans = list(map(_Span, offsets, sizes, filled(m, m["strides"], dynamic)))
    m.undefined_if(~all_of(map(_Span.inside, spans, whole.sizes)), "a slice past the end")
    return spans


@op(
    "tensor.extract_slice",
    Form(
        "$0$offsets $sizes $strides $attrs : $T0 to $R",
        lambda op: _require_slice(op, op.type, 0),
        ANY_COUNT[1:],
        attributes=BOUNDS,
        segments=lambda op: [1, *dynamic_counts(op)],
    ),
)
def extract_slice(m: Machine, source: Tensor, *operands: Lanes) -> Tensor:
    spans, kept = _spans(m, source, operands), _kept_axes(m["sizes"], m.op.type)

    def at(index: Index) -> Lanes:
        coordinates = [span.offset for span in spans]
        for axis, step in zip(kept, index, strict=True):
            coordinates[axis] += step * spans[axis].stride
        return source.at(tuple(coordinates))

    return Tensor.of(tuple(spans[axis].size for axis in kept), at)


def _insert_slice_typing(op: Operation) -> None:
    _require_slice(op, op.operands[0].type, 1)
    require_same(op.operands[1].type, op.type)


_INSERT = Form(
    "$0 into $1$offsets $sizes $strides $attrs : $T0 into $R",
    _insert_slice_typing,
    ANY_COUNT[2:],
    attributes=BOUNDS,
    segments=lambda op: [1, 1, *dynamic_counts(op)],
)


@op(
    "tensor.insert_slice",
    replace(_INSERT, traits=UPDATES),
)
def insert_slice(m: Machine, part: Tensor, dest: Tensor, *operands: Lanes) -> Tensor:
    spans, kept = _spans(m, dest, operands), _kept_axes(m["sizes"], m.op.operands[0].type)
    expect_sizes(m, part, [spans[axis].size for axis in kept])
    repeats = any_of(span.stride.eq(0) & span.size.ugt(1) for span in spans)
    m.undefined_if(repeats, "a slice that writes an element twice")

    def at(index: Index) -> Lanes:
        found = list(map(_Span.step_to, spans, index))
        steps = tuple(found[axis][0] for axis in kept)
        return overlaid(m, all_of(hit for _, hit in found), lambda: part.at(steps), dest, index)

    return Tensor.of(dest.sizes, at)


def _parallel_insert_typing(op: Operation) -> None:
    _require_slice(op, op.operands[0].type, 1)


_PARALLEL_INSERT = replace(
    _INSERT,
    template="$0 into $1$offsets $sizes $strides $attrs : $T0 into $T1",
    typing=_parallel_insert_typing,
    results=0,
)


@updating.op("tensor.parallel_insert_slice", _PARALLEL_INSERT, since=15)
def parallel_insert_slice(m: Machine, *operands: Any) -> list[Any]:
    """The `scf.forall` around it reads its shared output back."""
    m.values[m.op.operands[1]] = insert_slice(m, *operands)
    return []


def _concat_typing(op: Operation) -> None:
    result, axis = tensor_type(op.type), op["dim"]
    require(0 <= axis < len(result.shape), f"has no dimension {axis} in {result}")
    inputs = list(map(tensor_type, op.operand_types))
    require_same(result.element, *(each.element for each in inputs))
    for each in inputs:
        across = (*each.shape[:axis], DYNAMIC, *each.shape[axis + 1 :])
        fits = len(each.shape) == len(result.shape) and compatible(across, result.shape)
        require(fits, f"cannot lay {each} into {result}")
    lengths = [each.shape[axis] for each in inputs]
    fits = DYNAMIC in (result.shape[axis], *lengths) or sum(lengths) == result.shape[axis]
    require(fits, f"does not fill {result}")


@op(
    "tensor.concat",
    Form("dim($dim) $* $attrs : $F", _concat_typing, ANY_COUNT[1:], 1, (Count("dim"),)),
    since=18,
)
def concat(m: Machine, *inputs: Tensor) -> Tensor:
    axis, first = m["dim"], inputs[0]

    def along(index: Index, coordinate: Term) -> Index:
        return (*index[:axis], coordinate, *index[axis + 1 :])

    for each in inputs:
        expect_sizes(m, each, along(first.sizes, each.sizes[axis]))
    ends = list(accumulate(each.sizes[axis] for each in inputs))
    countable_if(m, ~any_of(end.is_negative for end in ends))

    def at(index: Index) -> Lanes:
        lanes: Lanes = ()
        for each, start, end in reversed(
            list(zip(inputs, [m.index(0), *ends], ends, strict=False))
        ):
            before = index[axis].ult(end) if lanes else TRUE
            if before is not FALSE and (index[axis].ult(start) is not TRUE):
                lanes = m.select(before, each.at(along(index, index[axis] - start)), lanes)
        return lanes

    return as_declared(m, Tensor.of(along(first.sizes, ends[-1]), at))
