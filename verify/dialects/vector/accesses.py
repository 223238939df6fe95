"""Loads and stores of vectors: whole, masked, packed together, or lane by lane."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import is_integer, require_same
from verify.dialects.memref.forms import memref, require_indices
from verify.dialects.tensor.forms import distinct
from verify.dialects.vector.access_forms import masked_form, plain_form
from verify.dialects.vector.forms import (
    RANKED,
    Size,
    has_zero_rank,
    sizes_of,
    vector,
)
from verify.dialects.vector.masked import blended
from verify.dialects.vector.places import (
    Base,
    Place,
    base_type,
    guards,
    moved,
    read,
    require_written,
    start_of,
    write,
)
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.ir.traits import KEEPS_ELEMENTS_APART, PURE
from verify.ir.types import (
    I1,
    MemRefType,
    TensorType,
    Type,
    VectorType,
    element_of,
    shape_of,
    with_element,
)
from verify.semantics.lanes import Lanes, parts
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor
from verify.semantics.views import View, index_constant
from verify.terms.term import TRUE, Term, any_of

dialect = ChangingDialect()
op = dialect.op

MAX_STRAY_LANES = 256


def _limit_stray_lanes(m: Machine, steps: Sequence[Term]) -> None:
    """A lane whose distance from the start is unknown is compared with every other."""
    if sum(step.value is None for step in steps) > MAX_STRAY_LANES:
        raise Unsupported(f"{m.op.name} of over {MAX_STRAY_LANES} lanes whose places vary")


def _require_base(type: Type, indices: Sequence[Type], value: Type) -> None:
    base = base_type(type)
    require_indices(indices, len(base.shape))
    require_same(base.element, vector(value).element)


def _require_whole(type: Type, indices: Sequence[Type], value: Type) -> None:
    require_indices(indices, len(memref(type).shape))
    require(memref(type).element in (value, vector(value).element), f"has no {value} in {type}")


def _load_typing(op: Operation) -> None:
    base, *index = op.operand_types
    _require_whole(base, index, op.type)


def _store_typing(op: Operation) -> None:
    value, base, *index = op.operand_types
    _require_whole(base, index, value)


def _slice(start: Index, type: Type) -> list[Index]:
    """The index of each lane. A memref may lack the vector's first axes where they have size 1."""
    shape = shape_of(type)
    while len(shape) > len(start) and shape[0] == 1:
        shape = shape[1:]
    return [moved(start, steps) for steps in product(*map(range, shape))]


def _whole(m: Machine, base: View, operands: Sequence[Lanes], type: Type) -> list[Place]:
    start = start_of(m, operands, TRUE)
    of_vectors = isinstance(base.element, VectorType)
    return [Place(TRUE, index) for index in ([start] if of_vectors else _slice(start, type))]


@op("vector.load", plain_form(_load_typing, loads=True), later={18: has_zero_rank})
def load(m: Machine, base: View, *index: Lanes) -> Lanes:
    return read(m, base, _whole(m, base, index, m.op.type))


@op("vector.store", plain_form(_store_typing, loads=False), later={18: has_zero_rank})
def store(m: Machine, value: Lanes, base: View, *index: Lanes) -> list[Tensor]:
    return write(m, base, _whole(m, base, index, m.op.operands[0].type), value)


def _masked_typing(op: Operation) -> None:
    base, *index, mask, value = op.operand_types
    _require_base(memref(base), index, vector(value, RANKED))
    require_same(mask, with_element(value, I1))
    require_same(value, *(result.type for result in op.results))


def _has_rows(op: Operation) -> bool:
    return len(shape_of(op.operands[-1].type)) > 1


def _masked(m: Machine, operands: Sequence[Lanes]) -> list[Place]:
    *index, mask, _ = operands
    on = guards(m, mask)
    start = start_of(m, index, any_of(on))
    return list(map(Place, on, _slice(start, m.op.operands[-1].type)))


def _packed(m: Machine, operands: Sequence[Lanes]) -> list[Place]:
    """In each row, the lanes that are set take consecutive elements."""
    spread, length = _masked(m, operands), shape_of(m.op.operands[-1].type)[-1]
    _limit_stray_lanes(m, [place.guard for place in spread])
    places: list[Place] = []
    for first in range(0, len(spread), length):
        index = spread[first].at
        for guard, _ in spread[first : first + length]:
            places.append(Place(guard, index))
            index = moved(index, [guard.zext(m.setup.index_width)])
    return places


_LOAD, _STORE = (masked_form(_masked_typing, loads=loads) for loads in (True, False))


@op("vector.maskedload", _LOAD, later={20: _has_rows})
def maskedload(m: Machine, base: View, *operands: Lanes) -> Lanes:
    return read(m, base, _masked(m, operands), parts(operands[-1], 1))


@op("vector.maskedstore", _STORE, later={20: _has_rows})
def maskedstore(m: Machine, base: View, *operands: Lanes) -> list[Tensor]:
    return write(m, base, _masked(m, operands), operands[-1])


@op("vector.expandload", _LOAD, later={20: _has_rows})
def expandload(m: Machine, base: View, *operands: Lanes) -> Lanes:
    return read(m, base, _packed(m, operands), parts(operands[-1], 1))


@op("vector.compressstore", _STORE, later={20: _has_rows})
def compressstore(m: Machine, base: View, *operands: Lanes) -> list[Tensor]:
    return write(m, base, _packed(m, operands), operands[-1])


def _require_scattered(op: Operation) -> None:
    base, *index, offsets, mask, value = op.operand_types
    _require_base(base, index, vector(value, RANKED))
    require(is_integer(vector(offsets).element), f"cannot take indices from a {offsets}")
    require_same(mask, with_element(value, I1), with_element(offsets, I1))


def _gather_typing(op: Operation) -> None:
    _require_scattered(op)
    require_same(op.type, op.operands[-1].type)


def _scatter_typing(op: Operation) -> None:
    _require_scattered(op)
    require_written(op, op.operands[0].type)


def _scattered(m: Machine, index: Sequence[Lanes], offsets: Lanes, on: list[Term]) -> list[Place]:
    """The offsets are signed, and count along the last axis."""
    start, lanes = start_of(m, index, any_of(on)), list(map(m.use, offsets))
    poison = (guard & lane.poison for guard, lane in zip(on, lanes, strict=True))
    m.undefined_if(any_of(poison), "an index that is poison")
    steps = [lane.bits.sext(m.setup.index_width) for lane in lanes]
    _limit_stray_lanes(m, steps)
    return [Place(guard, moved(start, [step])) for guard, step in zip(on, steps, strict=True)]


def _on_tensor(op: Operation) -> bool:
    return isinstance(op.operands[0].type, TensorType)


@op(
    "vector.gather",
    masked_form(_gather_typing, loads=True, scattered=True),
    later={16: lambda op: _on_tensor(op) or _has_rows(op)},
)
def gather_(m: Machine, base: Base, *operands: Lanes) -> Lanes:
    *index, offsets, mask, passthru = operands
    on = guards(m, mask)
    if m.masking:
        on = list(map(Term.__and__, on, guards(m, m.masking.lanes)))
        if m.masking.passthru:
            passthru = blended(m, m.masking.lanes, passthru, m.masking.passthru)
    return read(m, base, _scattered(m, index, offsets, on), parts(passthru, 1))


@op(
    "vector.scatter",
    replace(
        masked_form(_scatter_typing, loads=False, scattered=True),
        results=range(2),
        traits=KEEPS_ELEMENTS_APART,
    ),
    later={21: _has_rows, 22: _on_tensor},
)
def scatter(m: Machine, base: Base, *operands: Lanes) -> list[Tensor]:
    *index, offsets, mask, value = operands
    places = _scattered(m, index, offsets, guards(m, mask))
    distinct(m, places)
    return write(m, base, places, value)


def _type_cast_typing(op: Operation) -> None:
    def flat(type: MemRefType) -> tuple[Any, ...]:
        sizes = (*map(Size, type.shape), *sizes_of(type.element))
        return sizes, element_of(type.element), type.space

    source, result = memref(op.operands[0].type), memref(op.type)
    require(source.is_static and flat(source) == flat(result), f"cannot cast {source} to {result}")
    for type in (source, result):
        require(type.strides == replace(type, layout=None).strides, f"cannot cast a strided {type}")


@op("vector.type_cast", Form("$0 $attrs : $T0 to $R", _type_cast_typing, 1, traits=PURE))
def type_cast(m: Machine, source: View) -> View:
    type = memref(m.op.type)
    sizes = tuple(index_constant(m, size) for size in type.shape)
    view = View.contiguous(m, source.buffer, type.element, sizes)
    first = source.address((m.index(0),) * len(source.sizes))
    return replace(view, start=first).poisoned(~source.contains_all())
