"""Tensors made from elements, and single elements read and written."""

from collections.abc import Iterable
from math import prod
from typing import Any

from verify.dialects.arith import casts
from verify.dialects.forms import require_same
from verify.dialects.memref.forms import compatible, require_indices
from verify.dialects.tensor.forms import (
    overlaid,
    sizes_from,
    tensor_type,
)
from verify.ir.attributes import storage_width
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.syntax import ANY_COUNT, Form, Spelling
from verify.ir.traits import KEEPS_ELEMENTS_APART, SPECULATABLE
from verify.ir.types import (
    DYNAMIC,
    FloatType,
    IndexType,
    IntType,
    TensorType,
    Type,
    element_of,
    shape_of,
)
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor
from verify.semantics.views import index_in
from verify.terms.term import all_of

dialect = Dialect(traits=SPECULATABLE)
op = dialect.op


def _empty_typing(op: Operation) -> None:
    require_indices(op.operand_types, tensor_type(op.type).shape.count(DYNAMIC))


@op("tensor.empty", Form("($*) $attrs : $R", _empty_typing, ANY_COUNT), since=16)
def empty(m: Machine, *operands: Lanes) -> Tensor:
    sizes = sizes_from(m, shape_of(m.op.type), iter(index_in(m, operands)))
    unwritten = m.poison(element_of(m.op.type))
    return Tensor(sizes, lambda _: unwritten)


def _splat_typing(op: Operation) -> None:
    element, *sizes = op.operand_types
    require_same(tensor_type(op.type).element, element)
    require_indices(sizes, shape_of(op.type).count(DYNAMIC))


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
    return Tensor.of(sizes_from(m, shape_of(m.op.type), iter(index_in(m, sizes))), lambda _: used)


def _from_elements_typing(op: Operation) -> None:
    result, count = tensor_type(op.type), len(op.operands)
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
    return Tensor.from_lanes(m, tensor_type(m.op.type), tuple(x for each in elements for x in each))


def _element(op: Operation, whole: int) -> Type:
    """The element type of the operand numbered `whole`, which an index for each axis follows."""
    type = tensor_type(op.operands[whole].type)
    require_indices(op.operand_types[whole + 1 :], len(type.shape))
    return type.element


def _index_into(m: Machine, tensor: Tensor, operands: Iterable[Lanes]) -> Index:
    index = index_in(m, operands)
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


@op(
    "tensor.insert",
    Form("$0 into $1[$*] $attrs : $R", _insert_typing, ANY_COUNT[2:], traits=KEEPS_ELEMENTS_APART),
)
def insert(m: Machine, element: Lanes, dest: Tensor, *operands: Lanes) -> Tensor:
    place = _index_into(m, dest, operands)

    def at(index: Index) -> Lanes:
        here = all_of(a.eq(b) for a, b in zip(index, place, strict=True))
        return overlaid(m, here, lambda: element, dest, index)

    return Tensor.of(dest.sizes, at)


def _bitcast_typing(op: Operation) -> None:
    source, result = tensor_type(op.operands[0].type), tensor_type(op.type)
    numbers = all(isinstance(x.element, IntType | FloatType) for x in (source, result))
    fits = numbers and storage_width(source.element) == storage_width(result.element)
    require(fits and compatible(source.shape, result.shape), f"cannot cast {source} to {result}")


@op(
    "tensor.bitcast",
    Form("$0 $attrs : $T0 to $R", _bitcast_typing, 1, traits=KEEPS_ELEMENTS_APART),
    since=17,
)
def bitcast(m: Machine, tensor: Tensor) -> Any:
    if shape_of(m.op.type) != shape_of(m.op.operands[0].type):
        raise Unsupported("tensor.bitcast that changes a static size")
    return casts.bitcast(m, tensor)
