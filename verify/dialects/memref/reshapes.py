"""The same elements in the same order, in another shape."""

from dataclasses import replace

from verify.dialects.memref.forms import compatible, filled, memref, require_indices
from verify.dialects.memref.views import typed, types_of
from verify.dialects.slices import GROUPS, OUTPUT_SHAPE, Groups, inferred_sizes, require_groups
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.syntax import ANY_COUNT, Form, Spelling
from verify.ir.traits import PURE
from verify.ir.types import DYNAMIC, INDEX, IntType
from verify.semantics.definition import Dialect
from verify.semantics.exact import Exact, product
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, delinear
from verify.semantics.views import View, indices, row_major
from verify.terms.term import FALSE, Term, any_of

dialect = Dialect(traits=PURE)
op = dialect.op


def _linear(index: Index, sizes: Index, width: int) -> Term:
    steps = (stride * i for stride, i in zip(row_major(sizes), index, strict=True))
    return sum(steps, Exact()).bits(width)


def _collapse_typing(op: Operation) -> None:
    source, result = types_of(op)
    require_groups(op["reassociation"], result.shape, source.shape)


def _collapsed(m: Machine, source: View, groups: Groups) -> View:
    sizes, strides, gaps = [], [], FALSE
    senseless = any_of(size.is_negative if groups else size.ne(1) for size in source.sizes)
    for group in groups:
        size = Exact(1)
        axes = [axis for axis in group if source.sizes[axis].value != 1] or group[-1:]
        stride = source.strides[axes[-1]]
        for axis in reversed(axes):
            gaps |= source.sizes[axis].ne(1) & ~source.strides[axis].equals(stride * size)
            size *= source.sizes[axis]
        senseless |= ~size.fits(m.setup.index_width) if m.is_source else FALSE
        sizes.append(size.bits(m.setup.index_width))
        strides.append(stride)

    def outer(index: Index) -> Index:
        parts = (tuple(source.sizes[axis] for axis in group) for group in groups)
        spread = tuple(x for each in map(delinear, index, parts) for x in each)
        return spread or tuple(size.like(0) for size in source.sizes)

    view = replace(source, sizes=tuple(sizes), strides=tuple(strides), reach=source.reach_by(outer))
    return view.poisoned(gaps & ~source.is_empty | senseless)


_RESHAPE = "$0 $reassociation $attrs : $T0 into $R"


@op("memref.collapse_shape", Form(_RESHAPE, _collapse_typing, 1, 1, (GROUPS,)))
def collapse_shape(m: Machine, source: View) -> View:
    return typed(m, _collapsed(m, source, m["reassociation"]))


def _expanded(m: Machine, source: View, groups: Groups, sizes: Index) -> View:
    parts = [tuple(sizes[axis] for axis in group) for group in groups]
    strides = [
        outer * x
        for outer, part in zip(source.strides, parts, strict=True)
        for x in row_major(part)
    ]
    other_count = any_of(~product(x).equals(n) for x, n in zip(parts, source.sizes, strict=True))
    senseless = any_of(size.is_negative if groups else size.ne(1) for size in sizes)

    def outer(index: Index) -> Index:
        own = (tuple(index[axis] for axis in group) for group in groups)
        return tuple(_linear(*each, m.setup.index_width) for each in zip(own, parts, strict=True))

    every = tuple(strides) or row_major(sizes)
    view = replace(source, sizes=sizes, strides=every, reach=source.reach_by(outer))
    return view.poisoned(other_count | senseless)


def _expand_typing(op: Operation) -> None:
    (source, result), shape = types_of(op), op["output_shape"]
    require_groups(op["reassociation"], source.shape, result.shape)
    require(shape is None or compatible(shape, result.shape), f"does not make a {result}")
    require_indices(op.operand_types[1:], (shape or ()).count(DYNAMIC))


_EXPAND = "$0 $reassociation output_shape $output_shape $attrs : $T0 into $R"


@op(
    "memref.expand_shape",
    Form(_EXPAND, _expand_typing, ANY_COUNT[1:], 1, (GROUPS, OUTPUT_SHAPE)),
    since=19,
    also=[Spelling("memref.expand_shape", _RESHAPE, when=lambda op: op["output_shape"] is None)],
)
def expand_shape(m: Machine, source: View, *operands: Lanes) -> View:
    dynamic, poison = indices(m, operands)
    groups, given, shape = m["reassociation"], m["output_shape"], memref(m.op.type).shape
    if given is None:
        sizes = filled(m, shape, inferred_sizes(groups, source.sizes, shape))
    else:
        sizes = filled(m, given, iter(dynamic))
    return typed(m, _expanded(m, source, groups, sizes).poisoned(poison))


def _reshape_typing(op: Operation) -> None:
    (_, result), shape = types_of(op), memref(op.operands[1].type)
    is_integer = shape.element == INDEX or isinstance(shape.element, IntType)
    require(is_integer and shape.shape == (len(result.shape),), f"cannot take sizes from a {shape}")


@op("memref.reshape", Form("$0($1) $attrs : $F", _reshape_typing, 2))
def reshape(m: Machine, source: View, shape: View) -> View:
    rank = len(memref(m.op.type).shape)
    numbers, poison = indices(m, [shape.load(m, (m.index(axis),)) for axis in range(rank)])
    sizes = tuple(number.sext(m.setup.index_width) for number in numbers)
    view = replace(source, sizes=sizes, strides=row_major(sizes))
    senseless = ~product(sizes).equals(product(source.sizes)) | any_of(x.is_negative for x in sizes)
    reach = source.reach_by(
        lambda index: delinear(_linear(index, sizes, m.setup.index_width), source.sizes)
    )
    return typed(m, replace(view, reach=reach).poisoned(poison | senseless))
