"""The `tensor` dialect. No op here lists a tensor's elements."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from verify.dialects.forms import require_same
from verify.dialects.slices import BOUNDS, dynamic_counts
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.syntax import ANY_COUNT, Form, Spelling
from verify.ir.traits import KEEPS_ELEMENTS_APART, PURE
from verify.ir.types import (
    DYNAMIC,
    INDEX,
    FloatType,
    IndexType,
    IntType,
    TensorType,
    Type,
    element_of,
    shape_of,
)
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor
from verify.terms.term import Term, all_of, any_of, ite

dialect = Dialect(traits=PURE)
op = dialect.op


def _tensor(type: Type) -> TensorType:
    if not isinstance(type, TensorType):
        raise IllTyped(f"needs a tensor, not {type}")
    return type


def _require_indices(types: Sequence[Type], count: int) -> None:
    require(len(types) == count, f"needs {count} index operands, not {len(types)}")
    require_same(INDEX, *types)


def _indices(m: Machine, operands: Iterable[Lanes]) -> Index:
    lanes = [m.use(lane) for [lane] in operands]
    m.undefined_if(any_of(lane.poison for lane in lanes), "a poison index or size")
    return tuple(lane.bits for lane in lanes)


def _filled(m: Machine, static: Iterable[int], dynamic: Iterator[Term]) -> Index:
    """The static numbers, with the next dynamic one in place of each `DYNAMIC`."""

    def constant(number: int) -> Term:
        if abs(number) >> m.setup.index_width - 1:
            raise Unsupported(f"{number} as a {m.setup.index_width}-bit index")
        return m.index(number)

    return tuple(next(dynamic) if number == DYNAMIC else constant(number) for number in static)


def _sizes(m: Machine, static: Iterable[int], dynamic: Iterator[Term]) -> Index:
    sizes = _filled(m, static, dynamic)
    m.undefined_if(any_of(size.is_negative for size in sizes), "a negative size")
    return sizes


def _expect_sizes(m: Machine, tensor: Tensor, sizes: Iterable[Term]) -> None:
    pairs = zip(tensor.sizes, sizes, strict=True)
    m.undefined_if(any_of(have.ne(want) for have, want in pairs), "a tensor of another size")


def _splat_typing(op: Operation) -> None:
    element, *sizes = op.operand_types
    require_same(_tensor(op.type).element, element)
    _require_indices(sizes, shape_of(op.type).count(DYNAMIC))


def _is_static(op: Operation) -> bool:
    return isinstance(op.type, TensorType) and op.type.is_static


def _of_scalars(op: Operation) -> bool:
    return isinstance(element_of(op.type), IntType | IndexType | FloatType)


def _is_plain(op: Operation) -> bool:
    return _is_static(op) and _of_scalars(op)


_STATIC_SPLAT, _DYNAMIC_SPLAT = "$0 $attrs : $R", "$0[$*] $attrs : $R"


@op(
    "tensor.splat",
    Form(_DYNAMIC_SPLAT, _splat_typing, ANY_COUNT[1:]),
    since=22,
    also=[
        Spelling("tensor.splat", _STATIC_SPLAT, since=22, when=_is_static),
        Spelling("tensor.splat", _STATIC_SPLAT, 15, 21, _is_plain),
        Spelling("tensor.splat", _DYNAMIC_SPLAT, 18, 21, _of_scalars),
        Spelling("splat", _STATIC_SPLAT, until=14, when=_is_plain),
    ],
)
def splat(m: Machine, element: Lanes, *sizes: Lanes) -> Tensor:
    used = tuple(map(m.use, element))
    return Tensor.of(_sizes(m, shape_of(m.op.type), iter(_indices(m, sizes))), lambda _: used)


def _from_elements_typing(op: Operation) -> None:
    result, count = _tensor(op.type), len(op.operands)
    require_same(result.element, *op.operand_types)
    fits = result.is_static and count == prod(result.shape)
    require(fits, f"cannot fill {result} with {count} elements")


_FROM_ELEMENTS = Form("$* $attrs : $R", _from_elements_typing, ANY_COUNT)


def _is_flat(op: Operation) -> bool:
    return len(shape_of(op.type)) == 1


@op(
    "tensor.from_elements",
    _FROM_ELEMENTS,
    since=14,
    also=[Spelling("tensor.from_elements", _FROM_ELEMENTS.template, until=13, when=_is_flat)],
)
def from_elements(m: Machine, *elements: Lanes) -> Tensor:
    return Tensor.from_lanes(m, _tensor(m.op.type), tuple(x for each in elements for x in each))


def _element(op: Operation, whole: int) -> Type:
    """The element type of the operand numbered `whole`, which an index for each axis follows."""
    type = _tensor(op.operands[whole].type)
    _require_indices(op.operand_types[whole + 1 :], len(type.shape))
    return type.element


def _index_into(m: Machine, tensor: Tensor, operands: Iterable[Lanes]) -> Index:
    index = _indices(m, operands)
    m.undefined_if(~tensor.contains(index), "an index out of range")
    return index


def _extract_typing(op: Operation) -> None:
    require_same(op.type, _element(op, 0))


@op(
    "tensor.extract",
    Form("$0[$*] $attrs : $T0", _extract_typing, ANY_COUNT[1:], infer=lambda op: [_element(op, 0)]),
)
def extract(m: Machine, tensor: Tensor, *index: Lanes) -> Lanes:
    return tensor.at(_index_into(m, tensor, index))


def _insert_typing(op: Operation) -> None:
    require_same(op.operands[0].type, _element(op, 1))
    require_same(op.operands[1].type, op.type)


def _overlaid(
    m: Machine, condition: Term, new: Callable[[], Lanes], old: Tensor, index: Index
) -> Lanes:
    """`new()` where the condition holds, else the old element. An arm out of reach is not read."""
    if condition.value is not None:
        return new() if condition.value else old.at(index)
    return m.select(condition, new(), old.at(index))


@op(
    "tensor.insert",
    Form("$0 into $1[$*] $attrs : $R", _insert_typing, ANY_COUNT[2:], traits=KEEPS_ELEMENTS_APART),
)
def insert(m: Machine, element: Lanes, dest: Tensor, *operands: Lanes) -> Tensor:
    place = _index_into(m, dest, operands)

    def at(index: Index) -> Lanes:
        here = all_of(a.eq(b) for a, b in zip(index, place, strict=True))
        return _overlaid(m, here, lambda: element, dest, index)

    return Tensor.of(dest.sizes, at)


def _dim_typing(op: Operation) -> None:
    _tensor(op.operands[0].type)
    require_same(INDEX, op.operands[1].type, op.type)


@op("tensor.dim", Form("$attrs $0, $1 : $T0", _dim_typing, 2, infer=lambda op: [INDEX]))
def dim(m: Machine, tensor: Tensor, operand: Lanes) -> Lanes:
    [axis] = _indices(m, [operand])
    m.undefined_if(axis.uge(len(tensor.sizes)), "an axis out of range")
    return m.pick(axis, [(Lane(size),) for size in tensor.sizes or [m.index(0)]])


def _cast_typing(op: Operation) -> None:
    source, result = _tensor(op.operands[0].type), _tensor(op.type)
    pairs = zip(source.shape, result.shape, strict=False)
    require(
        source.element == result.element
        and len(source.shape) == len(result.shape)
        and all(a == b or DYNAMIC in (a, b) for a, b in pairs),
        f"cannot cast {source} to {result}",
    )


@op("tensor.cast", Form("$0 $attrs : $T0 to $R", _cast_typing, 1, traits=KEEPS_ELEMENTS_APART))
def cast(m: Machine, tensor: Tensor) -> Tensor:
    pairs = zip(shape_of(m.op.type), tensor.sizes, strict=True)
    sizes = tuple(have if want == DYNAMIC else m.index(want) for want, have in pairs)
    _expect_sizes(m, tensor, sizes)
    return Tensor(sizes, tensor.at)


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
    type = _tensor(op.operands[whole].type)
    require_same(type.element, _tensor(part).element)
    for attr in BOUNDS:
        require(len(op[attr.name]) == len(type.shape), f"needs {attr.name} for each axis of {type}")
    _require_indices(op.operand_types[whole + 1 :], sum(dynamic_counts(op)))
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
    dynamic = iter(_indices(m, operands))
    offsets, sizes = _filled(m, m["offsets"], dynamic), _sizes(m, m["sizes"], dynamic)
    spans = list(map(_Span, offsets, sizes, _filled(m, m["strides"], dynamic)))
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


@op(
    "tensor.insert_slice",
    Form(
        "$0 into $1$offsets $sizes $strides $attrs : $T0 into $R",
        _insert_slice_typing,
        ANY_COUNT[2:],
        attributes=BOUNDS,
        segments=lambda op: [1, 1, *dynamic_counts(op)],
    ),
)
def insert_slice(m: Machine, part: Tensor, dest: Tensor, *operands: Lanes) -> Tensor:
    spans, kept = _spans(m, dest, operands), _kept_axes(m["sizes"], m.op.operands[0].type)
    _expect_sizes(m, part, [spans[axis].size for axis in kept])
    repeats = any_of(span.stride.eq(0) & span.size.ugt(1) for span in spans)
    m.undefined_if(repeats, "a slice that writes an element twice")

    def at(index: Index) -> Lanes:
        found = list(map(_Span.step_to, spans, index))
        steps = tuple(found[axis][0] for axis in kept)
        return _overlaid(m, all_of(hit for _, hit in found), lambda: part.at(steps), dest, index)

    return Tensor.of(dest.sizes, at)
