"""Tensors whose elements a region computes."""

from collections.abc import Callable
from math import prod

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import compatible, require_indices
from verify.dialects.regions import YIELD_ONE
from verify.dialects.slices import Sizes
from verify.dialects.tensor.forms import (
    as_declared,
    countable_if,
    overlaid,
    sizes_from,
    tensor_type,
)
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Switch
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import PURE, SPECULATABLE, Trait
from verify.ir.types import (
    DYNAMIC,
    shape_of,
)
from verify.semantics.control import deferred, yield_
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Event, Machine
from verify.semantics.tensors import MAX_LISTED, Elements, Index, Tensor, every_index, probe
from verify.semantics.views import index_in
from verify.terms.term import FALSE, TRUE, Term, any_of

dialect = Dialect(traits=PURE)
op = dialect.op


op("tensor.yield", YIELD_ONE)(yield_)


def _require_body(op: Operation) -> None:
    result, block = tensor_type(op.type), op.regions[0].entry
    require_indices([argument.type for argument in block.arguments], len(result.shape))
    require_same(result.element, *block.ops[-1].operand_types)


def _computed(m: Machine, sizes: Index, skips: Callable[[Index], Term]) -> Tensor:
    """What the op's region yields at each index that is not skipped.

    Its undefined behaviour counts for every element, read or not. So a small tensor's region is
    run for all of them at once, and that of any other must have none.
    """
    op, [region], events = m.op, m.op.regions, m.record.undefined_behaviour
    if any(Trait.PURE not in x.traits and not x.is_terminator for x in region.walk()):
        raise Unsupported(f"{op.name} whose region has an effect")
    body = deferred(m, region)

    def run(index: Index) -> tuple[Lanes, list[Event]]:
        before = len(events)
        masking, m.masking = m.masking, None  # It is the mask of the op that reads the element.
        [element] = body(*((Lane(coordinate),) for coordinate in index))
        m.masking = masking
        faults, events[before:] = events[before:], []
        return element, faults

    def at(index: Index) -> Lanes:
        return run(index)[0]

    chosen = m.choices.count
    _, faults = run(probe(m, len(sizes)))
    tensor = Tensor.of(sizes, Elements(m, at).at if m.choices.count > chosen else at)
    if not faults:
        return tensor
    shape = [size.value for size in sizes if size.value is not None]
    if len(shape) < len(sizes) or prod(shape) > MAX_LISTED:
        raise Unsupported(f"{op.name} of a large or dynamic tensor, whose region may be undefined")
    for index in every_index(m, shape):
        if (skipped := skips(index)) is not TRUE:
            events += [x._replace(condition=x.condition & ~skipped) for x in run(index)[1]]
    return tensor


def _generate_typing(op: Operation) -> None:
    require_indices(op.operand_types, tensor_type(op.type).shape.count(DYNAMIC))
    _require_body(op)


@op(
    "tensor.generate",
    Form("$* $B $attrs : $R", _generate_typing, ANY_COUNT, regions=1, ends_with=("tensor.yield",)),
)
def generate(m: Machine, *operands: Lanes) -> Tensor:
    sizes = sizes_from(m, shape_of(m.op.type), iter(index_in(m, operands)))
    return _computed(m, sizes, lambda index: FALSE)


def _pad_segments(op: Operation) -> list[int]:
    return [1, op["low"].count(DYNAMIC), op["high"].count(DYNAMIC)]


def _pad_typing(op: Operation) -> None:
    source, result = tensor_type(op.operands[0].type), tensor_type(op.type)
    require_same(source.element, result.element)
    ranks = {len(each) for each in (op["low"], source.shape, op["high"], result.shape)}
    require(len(ranks) == 1, f"needs a low and a high padding for each axis of {source}")
    require_indices(op.operand_types[1:], sum(_pad_segments(op)[1:]))
    parts = zip(op["low"], source.shape, op["high"], strict=True)
    padded = [DYNAMIC if DYNAMIC in part else sum(part) for part in parts]
    require(compatible(padded, result.shape), f"does not make a {result}")
    _require_body(op)


_LOW, _HIGH = (Sizes(side, keys=(f"static_{side}",), dense_since=16) for side in ("low", "high"))


@op(
    "tensor.pad",
    Form(
        "$0 $nofold low$low high$high $B $attrs : $T0 to $R",
        _pad_typing,
        ANY_COUNT[1:],
        attributes=(Switch("nofold"), _LOW, _HIGH),
        segments=_pad_segments,
        traits=SPECULATABLE,
        regions=1,
        ends_with=("tensor.yield",),
    ),
    since=14,
)
def pad(m: Machine, source: Tensor, *operands: Lanes) -> Tensor:
    dynamic = iter(index_in(m, operands))
    low, high = sizes_from(m, m["low"], dynamic), sizes_from(m, m["high"], dynamic)
    ends = tuple(map(Term.__add__, low, source.sizes))
    sizes = tuple(map(Term.__add__, ends, high))
    countable_if(m, ~any_of(size.is_negative for size in ends + sizes))

    def within(index: Index) -> Index:
        return tuple(map(Term.__sub__, index, low))

    sizes = as_declared(m, Tensor(sizes, source.at)).sizes
    padding = _computed(m, sizes, lambda index: source.contains(within(index)))

    def at(index: Index) -> Lanes:
        inner = within(index)
        return overlaid(m, source.contains(inner), lambda: source.at(inner), padding, index)

    return Tensor.of(sizes, at)
