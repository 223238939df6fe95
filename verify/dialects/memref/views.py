"""Other views of a memref's elements.

Making a view is never undefined behaviour. One whose operands make no sense is poison.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import Number, compatible, filled, memref, require_indices
from verify.dialects.slices import BOUNDS, dynamic_counts
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.layouts import times
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Map
from verify.ir.text.read_affine import read_bare_map
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, Form, Spelling
from verify.ir.traits import PURE
from verify.ir.types import DYNAMIC, I8, MemRefType
from verify.semantics.definition import Dialect
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.storage import BYTE
from verify.semantics.tensors import Index
from verify.semantics.views import View, indices
from verify.terms.term import FALSE, Term, all_of, any_of

dialect = Dialect(traits=PURE)
op = dialect.op


def typed(m: Machine, view: View) -> View:
    return view.as_type(m, memref(m.op.type))


def types_of(op: Operation) -> tuple[MemRefType, MemRefType]:
    """Of the first operand and of the result, which have one element type."""
    source, result = memref(op.operands[0].type), memref(op.type)
    require_same(source.element, result.element)
    return source, result


def _cast_typing(op: Operation) -> None:
    source, result = types_of(op)
    fits = compatible((*source.shape, source.offset), (*result.shape, result.offset))
    require(fits, f"cannot cast {source} to {result}")


_CAST = Form("$0 $attrs : $T0 to $R", _cast_typing, 1)


@op("memref.cast", _CAST)
@op("memref.memory_space_cast", _CAST, since=17)
def cast(m: Machine, source: View) -> View:
    return typed(m, source)


def _same_typing(op: Operation) -> None:
    require_same(memref(op.operands[0].type), *(result.type for result in op.results))


def _is_bare(op: Operation) -> bool:
    return not op.results


_ASSUME = Form("$0, $alignment $attrs : $T0", _same_typing, 1, 0, (Number("alignment"),))


@op(
    "memref.assume_alignment_only",
    _ASSUME,
    until=0,
    also=[
        Spelling("memref.assume_alignment", _ASSUME.template, until=20, when=_is_bare),
        Spelling("memref.assume_alignment", _ASSUME.template, since=21, borrowed=True),
    ],
)
def assume_alignment_only(m: Machine, source: View) -> list[View]:
    """Up to version 20 the op has no result. Later, its result may go unnamed."""
    return []


@op(
    "memref.assume_alignment",
    replace(_ASSUME, results=1, infer=lambda op: op.operand_types),
    since=21,
)
def assume_alignment(m: Machine, source: View) -> View:
    return source


def _distinct_typing(op: Operation) -> None:
    types = tuple(map(memref, op.operand_types))
    require(types == tuple(result.type for result in op.results), "must give its operands' types")


_DISTINCT = Form(
    "$* $attrs : $T*", _distinct_typing, ANY_COUNT[1:], ANY_COUNT, infer=lambda op: op.operand_types
)


@op("memref.distinct_objects", _DISTINCT, since=22)
def distinct_objects(m: Machine, *views: View) -> list[View]:
    for a, b in combinations(views, 2):
        shared = any_of(guard & b.buffer.is_(x) for guard, x in a.buffer.options)
        if shared is not FALSE:
            raise Unsupported("memref.distinct_objects of what may be one buffer")
    return list(views)


def _bounds(m: Machine, operands: Sequence[Lanes]) -> tuple[Index, Index, Index, Term]:
    """Offsets, sizes and strides, and whether any of them is poison."""
    numbers, poison = indices(m, operands)
    dynamic = iter(numbers)
    offsets, sizes, strides = (filled(m, m[attr.name], dynamic) for attr in BOUNDS)
    return offsets, sizes, strides, poison


def _with_bounds(template: str, typing: Callable[[Operation], None]) -> Form:
    def check(op: Operation) -> None:
        require_indices(op.operand_types[1:], sum(dynamic_counts(op)))
        typing(op)

    def segments(op: Operation) -> list[int]:
        return [1, *dynamic_counts(op)]

    return Form(f"{template} $attrs : $T0 to $R", check, ANY_COUNT[1:], 1, BOUNDS, None, segments)


def _kept_axes(op: Operation) -> list[int]:
    """Any axis of static size 1 may be left out. The result's strides tell which."""
    source, result = types_of(op)
    sizes, strides = op["sizes"], list(map(times, source.strides, op["strides"]))
    for exactly in (True, False):
        kept: list[int] = []
        for axis, size in enumerate(sizes):
            at, spare = len(kept), len(sizes) - axis > len(result.shape) - len(kept)
            may_go = exactly and spare and size == 1
            if result.shape[at : at + 1] == (size,) and (
                not may_go or result.strides[at] == strides[axis]
            ):
                kept.append(axis)
        dropped = {size for axis, size in enumerate(sizes) if axis not in kept}
        if len(kept) == len(result.shape) and dropped <= {1}:
            return kept
    raise IllTyped(f"has sizes that do not make a {result}")


def _subview_typing(op: Operation) -> None:
    source = memref(op.operands[0].type)
    for attr in BOUNDS:
        require(len(op[attr.name]) == len(source.shape), f"needs {attr.name} for each axis")
    _kept_axes(op)


@op("memref.subview", _with_bounds("$0$offsets $sizes $strides", _subview_typing))
def subview(m: Machine, source: View, *operands: Lanes) -> View:
    offsets, sizes, steps, poison = _bounds(m, operands)
    kept, offset = _kept_axes(m.op), source.offset
    for start, stride in zip(offsets, source.strides, strict=True):
        offset += stride * start

    def reach(index: Index) -> Term:
        outer = list(map(Exact.of, offsets))
        for axis, coordinate in zip(kept, index, strict=True):
            outer[axis] += Exact.of(coordinate) * steps[axis]
        known = view.ranges(index)
        inside = all_of(
            place.below(Exact.of(size), known) & ~size.is_negative
            for place, size in zip(outer, source.sizes, strict=True)
        )
        if not source.reach:
            return inside
        return inside & source.reach(tuple(x.bits(m.setup.index_width) for x in outer))

    view = replace(
        source,
        sizes=tuple(sizes[axis] for axis in kept),
        strides=tuple(source.strides[axis] * steps[axis] for axis in kept),
        offset=offset,
        reach=reach,
        nested=source.nested and all(m["strides"][axis] > 0 for axis in kept),
    )
    if m.is_source:  # A lowering's arithmetic is poison where an index cannot hold the layout.
        changed = [x for x in (offset, *view.strides) if x not in (source.offset, *source.strides)]
        axes = zip(kept, view.strides, strict=True)
        changed += [stride * sizes[axis] for axis, stride in axes if m["strides"][axis] == DYNAMIC]
        poison |= ~all_of(number.fits(m.setup.index_width) for number in changed)
    return typed(m, view.poisoned(poison))


def _reinterpret_typing(op: Operation) -> None:
    _, result = types_of(op)
    counts = [len(op[attr.name]) for attr in BOUNDS]
    require(counts == [1, len(result.shape), len(result.shape)], f"does not describe a {result}")
    require(compatible(op["sizes"], result.shape), f"has sizes that do not make a {result}")


_REINTERPRET = "$0 to offset: $offsets, sizes: $sizes, strides: $strides"


@op("memref.reinterpret_cast", _with_bounds(_REINTERPRET, _reinterpret_typing))
def reinterpret_cast(m: Machine, source: View, *operands: Lanes) -> View:
    [offset], sizes, strides, poison = _bounds(m, operands)
    view = replace(
        source, sizes=sizes, strides=tuple(map(Exact.of, strides)), offset=Exact.of(offset)
    )
    return typed(m, view.poisoned(poison)).with_layout_checked().within_allocation()


def _view_typing(op: Operation) -> None:
    source, result = memref(op.operands[0].type), memref(op.type)
    require(source.element == I8 and len(source.shape) == 1, f"needs bytes, not a {source}")
    require_indices(op.operand_types[1:], 1 + result.shape.count(DYNAMIC))


@op("memref.view", Form("$0[$1][$*] $attrs : $T0 to $R", _view_typing, ANY_COUNT[2:]))
def view_of_bytes(m: Machine, source: View, *operands: Lanes) -> View:
    type = memref(m.op.type)
    (shift, *sizes), poison = indices(m, operands)
    whole = View.contiguous(m, source.buffer, type.element, filled(m, type.shape, iter(sizes)))
    start = source.start + (source.offset + shift) * BYTE
    return replace(whole, start=start).poisoned(poison).within_allocation()


class _Permutation(Map):
    """Custom syntax writes the map bare."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        return read_bare_map(reader)

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return str(value).removeprefix("affine_map<").removesuffix(">")


def _transpose_typing(op: Operation) -> None:
    (source, result), axes = types_of(op), op["permutation"].axes
    is_permutation = len(axes) == len(source.shape) and set(axes) == set(range(len(axes)))
    require(is_permutation, f"needs a permutation of the axes of {source}")
    require(result.shape == tuple(source.shape[x] for x in axes), f"does not make a {result}")


_TRANSPOSE = "$0 $permutation $attrs : $T0 to $R"


@op("memref.transpose", Form(_TRANSPOSE, _transpose_typing, 1, 1, (_Permutation("permutation"),)))
def transpose(m: Machine, source: View) -> View:
    axes = m["permutation"].axes
    sizes, strides = tuple(source.sizes[x] for x in axes), tuple(source.strides[x] for x in axes)
    reach = source.reach_by(lambda index: tuple(index[axes.index(x)] for x in sorted(axes)))
    return typed(m, replace(source, sizes=sizes, strides=strides, reach=reach))
