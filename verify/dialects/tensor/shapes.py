"""Sizes, and the same elements under other sizes."""

from dataclasses import replace
from math import prod

from verify.dialects.forms import require_same
from verify.dialects.integer_rules import wraps
from verify.dialects.memref.forms import compatible, require_indices
from verify.dialects.slices import (
    GROUPS,
    OUTPUT_SHAPE,
    Groups,
    inferred_sizes,
    require_groups,
)
from verify.dialects.tensor.forms import (
    as_declared,
    countable_if,
    expect_sizes,
    sizes_from,
    tensor_type,
)
from verify.ir.errors import Unspellable, require
from verify.ir.program import Operation
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import KEEPS_ELEMENTS_APART, PURE, SPECULATABLE
from verify.ir.types import (
    DYNAMIC,
    INDEX,
    IndexType,
    IntType,
    shape_of,
)
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor, delinear
from verify.semantics.views import index_in
from verify.terms.term import FALSE, TRUE, Term, any_of

dialect = Dialect(traits=SPECULATABLE)
op = dialect.op
guarded = Dialect(traits=PURE, ops=dialect.ops)  # MLIR hoists it only where its axis is in range.


def _dim_typing(op: Operation) -> None:
    tensor_type(op.operands[0].type)
    require_same(INDEX, op.operands[1].type, op.type)


@guarded.op("tensor.dim", Form("$attrs $0, $1 : $T0", _dim_typing, 2, infer=lambda op: [INDEX]))
def dim(m: Machine, tensor: Tensor, operand: Lanes) -> Lanes:
    [axis] = index_in(m, [operand])
    m.undefined_if(axis.uge(len(tensor.sizes)), "an axis out of range")
    return m.pick(axis, [(Lane(size),) for size in tensor.sizes or [m.index(0)]])


def _cast_typing(op: Operation) -> None:
    source, result = tensor_type(op.operands[0].type), tensor_type(op.type)
    fits = source.element == result.element and compatible(source.shape, result.shape)
    require(fits, f"cannot cast {source} to {result}")


@op("tensor.cast", Form("$0 $attrs : $T0 to $R", _cast_typing, 1, traits=KEEPS_ELEMENTS_APART))
def cast(m: Machine, tensor: Tensor) -> Tensor:
    return as_declared(m, tensor)


def _rank_typing(op: Operation) -> None:
    tensor_type(op.operands[0].type)
    require_same(INDEX, op.type)


@op("tensor.rank", Form("$0 $attrs : $T0", _rank_typing, 1, infer=lambda op: [INDEX]), since=14)
def rank(m: Machine, tensor: Tensor) -> Lanes:
    return (Lane(m.index(len(tensor.sizes))),)


def _count(m: Machine, sizes: Index) -> Term:
    """Their product."""
    total, fits = m.index(1), TRUE
    for size in sizes:
        fits &= ~wraps(Term.__mul__, total, size, signed=True)
        total *= size
    countable_if(m, fits)
    return total


def _linear(m: Machine, index: Index, sizes: Index) -> Term:
    position = m.index(0)
    for coordinate, size in zip(index, sizes, strict=True):
        whole = coordinate.args[0] if coordinate.op == "urem" else coordinate
        undoes = coordinate is whole.urem(size) and position is whole.udiv(size)
        position = whole if undoes else position * size + coordinate  # Solvers seldom see that.
    return position


def _grouped(index: Index, groups: Groups) -> list[Index]:
    return [tuple(index[axis] for axis in group) for group in groups]


def _shapes(op: Operation) -> tuple[tuple[int, ...], tuple[int, ...]]:
    source, result = tensor_type(op.operands[0].type), tensor_type(op.type)
    require_same(source.element, result.element)
    return source.shape, result.shape


def _collapse_typing(op: Operation) -> None:
    many, few = _shapes(op)
    require_groups(op["reassociation"], few, many)


@op(
    "tensor.collapse_shape",
    Form(
        "$0 $reassociation $attrs : $T0 into $R",
        _collapse_typing,
        1,
        1,
        (GROUPS,),
        traits=KEEPS_ELEMENTS_APART,
    ),
    since=14,
)
def collapse_shape(m: Machine, tensor: Tensor) -> Tensor:
    groups = _grouped(tensor.sizes, m["reassociation"])
    if not groups:
        expect_sizes(m, tensor, [m.index(1)] * len(tensor.sizes))
        return Tensor((), lambda _: tensor.at((m.index(0),) * len(tensor.sizes)))

    def at(index: Index) -> Lanes:
        return tensor.at(tuple(x for part in map(delinear, index, groups) for x in part))

    return as_declared(m, Tensor.of(tuple(_count(m, sizes) for sizes in groups), at))


def _expand_typing(op: Operation) -> None:
    (few, many), given = _shapes(op), op["output_shape"]
    require_groups(op["reassociation"], few, many)
    require(given is None or compatible(given, many), f"does not make a {op.type}")
    require_indices(op.operand_types[1:], (given or ()).count(DYNAMIC))


def _read_expand(p: Parser) -> None:
    p.operand()
    p.attr("reassociation")
    if p.accept("output_shape"):
        p.attr("output_shape")
    p.dictionary()
    p.expect(":")
    p.typed(p.operands[:1])
    p.expect("into")
    p.results = [p.type()]


def _write_expand(w: Writer, op: Operation) -> str:
    """From version 19 on the sizes are written, and before they are inferred."""
    shape, given = shape_of(op.type), op["output_shape"]
    if DYNAMIC in shape and (given is None) != (w.version < OUTPUT_SHAPE.since):
        raise Unspellable("the dynamic sizes of tensor.expand_shape")
    sizes = str(list(shape)) if given is None else w.attr("output_shape", op.operands[1:])
    return words(
        w(op.operands[0]),
        w.attr("reassociation"),
        f"output_shape {sizes}" if w.version >= OUTPUT_SHAPE.since else "",
        w.dictionary("reassociation", "output_shape"),
        f": {op.operands[0].type} into {op.type}",
    )


@op(
    "tensor.expand_shape",
    Form(
        Custom(_read_expand, _write_expand),
        _expand_typing,
        ANY_COUNT[1:],
        attributes=(GROUPS, replace(OUTPUT_SHAPE, since=14)),
        traits=KEEPS_ELEMENTS_APART,
    ),
    since=14,
)
def expand_shape(m: Machine, tensor: Tensor, *operands: Lanes) -> Tensor:
    axes, given = m["reassociation"], m["output_shape"]
    if given is None:
        shape = shape_of(m.op.type)
        sizes = sizes_from(m, shape, inferred_sizes(axes, tensor.sizes, shape))
    else:
        sizes = sizes_from(m, given, iter(index_in(m, operands)))
    groups = _grouped(sizes, axes)
    expect_sizes(m, tensor, [_count(m, group) for group in groups])
    m.undefined_if(FALSE if axes else any_of(x.ne(1) for x in sizes), "a tensor of another size")

    def at(index: Index) -> Lanes:
        pairs = zip(_grouped(index, axes), groups, strict=True)
        return tensor.at(tuple(_linear(m, *pair) for pair in pairs))

    return as_declared(m, Tensor.of(sizes, at))


def _reshape_typing(op: Operation) -> None:
    (source, result), shape = _shapes(op), tensor_type(op.operands[1].type)
    fits = isinstance(shape.element, IntType | IndexType) and shape.shape == (len(result),)
    require(fits, f"cannot take the sizes of a {op.type} from a {shape}")
    fits = DYNAMIC in source + result or prod(source) == prod(result)
    require(fits, "must keep the number of elements")


@op(
    "tensor.reshape",
    Form("$0($1) $attrs : $F", _reshape_typing, 2, traits=KEEPS_ELEMENTS_APART),
)
def reshape(m: Machine, tensor: Tensor, shape: Tensor) -> Tensor:
    axes = range(len(shape_of(m.op.type)))
    given = index_in(m, [shape.at((m.index(axis),)) for axis in axes])
    numbers = (number.sext(m.setup.index_width) for number in given)
    sizes = as_declared(m, Tensor(sizes_from(m, [DYNAMIC] * len(axes), numbers), tensor.at)).sizes
    m.undefined_if(_count(m, sizes).ne(_count(m, tensor.sizes)), "a tensor of another size")
    return Tensor.of(sizes, lambda at: tensor.at(delinear(_linear(m, at, sizes), tensor.sizes)))
