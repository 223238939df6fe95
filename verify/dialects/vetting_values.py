"""What can be wrong with the values that the meaning of a user's op gives."""

from collections.abc import Sequence
from typing import Any

from verify.ir.program import Operation
from verify.ir.types import (
    DYNAMIC,
    FloatType,
    MemRefType,
    PointerType,
    TensorType,
    Type,
    element_of,
    lane_types,
)
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine
from verify.semantics.pointers import Pointer
from verify.semantics.scalars import Poisoned
from verify.semantics.tensors import Tensor
from verify.semantics.views import View
from verify.terms.floats import Float
from verify.terms.term import Term


def _described(value: Any) -> str:
    if isinstance(value, Term):
        return f"a Term of {value.width} bits"
    if isinstance(value, Float):
        return f"a Float of {value.type}"
    return "None" if value is None else f"a Python {type(value).__name__}"


def _has_width(value: Any, width: int) -> bool:
    return isinstance(value, Term) and value.width == width


def _count_fault(op: Operation, count: int, several: str) -> str | None:
    if count == len(op.results):
        return None
    hint = f"; several go in a {several}" if len(op.results) > 1 else ""
    return f"it gives {count} results, but the op has {len(op.results)}{hint}"


def scalars_fault(m: Machine, outcome: Any) -> str | None:
    """Of what a scalar rule gives."""
    if type(outcome) is tuple and len(outcome) == len(m.op.results) == 1:
        return "it gives a tuple, but the op has one result"
    values = outcome if type(outcome) is tuple else (outcome,)
    if fault := _count_fault(m.op, len(values), "tuple"):
        return fault
    for value, result in zip(values, m.op.results, strict=True):
        scalar = element_of(element_of(result.type))
        if isinstance(value, Poisoned):
            if not _has_width(value.condition, 1):
                return f"its condition for poison is {_described(value.condition)}{_COMPARE}"
            value = value.value
        if isinstance(scalar, FloatType):
            fits = isinstance(value, Float) and value.type == m.format(scalar)
            fits = fits and _has_width(value.bits, m.width(scalar))
        else:
            fits = _has_width(value, m.width(scalar))
        if not fits:
            return f"it gives {_described(value)} for a result of type {scalar}"
    return None


_COMPARE = ", not a Term of 1 bit; compare terms with .eq() and the like"


def results_fault(m: Machine, op: Operation, values: Sequence[Any]) -> str | None:
    faults = (value_fault(m, x, result.type) for x, result in zip(values, op.results, strict=True))
    return _count_fault(op, len(values), "list") or next(filter(None, faults), None)


def value_fault(m: Machine, value: Any, type: Type) -> str | None:
    if isinstance(type, MemRefType | TensorType):
        fault = _shaped_fault(m, value, type)
    elif isinstance(type, PointerType):
        fault = None if isinstance(value, Pointer) else _described(value)
    else:
        fault = _lanes_fault(m, value, type)
    return fault and f"it gives {fault} for a value of type {type}"


def _shaped_fault(m: Machine, value: Any, type: MemRefType | TensorType) -> str | None:
    if not isinstance(value, View | Tensor) or isinstance(value, View) != isinstance(
        type, MemRefType
    ):
        return _described(value)
    if isinstance(value, View) and value.element != type.element:
        return f"a memref of {value.element}"
    fits = len(value.sizes) == len(type.shape) and all(
        _has_width(size, m.setup.index_width) and (want == DYNAMIC or size.value in (want, None))
        for size, want in zip(value.sizes, type.shape, strict=False)
    )
    return None if fits else "other sizes"


def _lanes_fault(m: Machine, value: Any, type: Type) -> str | None:
    if not isinstance(value, tuple) or not all(isinstance(lane, Lane) for lane in value):
        return f"{_described(value)}, not a tuple of lanes,"
    scalars = lane_types(type)
    if len(value) != len(scalars):
        return f"{len(value)} lanes"
    for lane, scalar in zip(value, scalars, strict=True):
        if not _has_width(lane.bits, m.width(scalar)):
            return f"a lane that holds {_described(lane.bits)}"
        if not _has_width(lane.poison, 1):
            return f"a lane whose poison is {_described(lane.poison)}"
    return None
