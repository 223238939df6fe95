"""Interpreting a function on given values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from verify.ir.attributes import float_bits, float_value
from verify.ir.errors import Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import (
    DYNAMIC,
    I1,
    ArrayType,
    ComplexType,
    FloatType,
    PointerType,
    TensorType,
    Type,
    VectorType,
    lane_types,
)
from verify.refinement.witness import show_lanes
from verify.semantics import carriers
from verify.semantics.definition import OpDef
from verify.semantics.interpreter import interpret
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine, Setup
from verify.semantics.tensors import Tensor
from verify.semantics.unmodelled import unmodelled
from verify.terms.numpy_backend import values_at
from verify.terms.term import const


class UndefinedBehaviour(Exception):
    """The function has undefined behaviour on these arguments."""


def execute(placed: Placed, arguments: Sequence[Any], table: OpTable[OpDef]) -> list[Any]:
    """Values are numbers, booleans and nested lists. Where an op has a choice, it takes one."""
    functions = placed.with_callees()
    for error in filter(None, (function.error for function in functions)):
        raise error
    if missing := unmodelled(placed):
        raise Unsupported(", ".join(missing))
    function = placed.function
    if len(arguments) != len(function.arguments):
        raise ValueError(f"@{function.name} takes {len(function.arguments)} arguments")
    spirv = any(op.dialect == "spirv" for op in placed.walk())
    m = Machine(Setup(32 if spirv else 64))
    # Building an empty tensor makes an undefined value, which needs an op.
    m.op = function.body.entry.ops[-1]
    pairs = zip(arguments, function.arguments, strict=True)
    run = interpret(placed, [_value(m, given, x.type) for given, x in pairs], m, table)
    happened = values_at([event.condition for event in m.record.undefined_behaviour], {})
    for event, holds in zip(m.record.undefined_behaviour, happened, strict=True):
        if holds:
            raise UndefinedBehaviour(f"{event.op.name} has undefined behaviour: {event.what}")
    for event in m.record.cut_off:
        if values_at([event.condition], {}) == [1]:
            raise Unsupported(event.what)
    return [_plain(*each) for each in zip(run.results, function.result_types, strict=True)]


def _shape(type: Type) -> tuple[int, ...]:
    match type:
        case VectorType(shape, element) | TensorType(shape, element):
            return shape + _shape(element)
        case ArrayType(length, element):
            return (length, *_shape(element))
        case PointerType():
            raise Unsupported("a pointer in a signature")
    count = len(lane_types(type))
    return (count,) if count > 1 or isinstance(type, ComplexType) else ()


def _value(m: Machine, given: Any, type: Type) -> Any:
    array, shape = np.array(given, object), _shape(type)
    if isinstance(type, TensorType) and array.ndim == len(shape):
        sizes = zip(type.shape, array.shape, strict=False)
        type = TensorType(tuple(b if a == DYNAMIC else a for a, b in sizes), type.element)
        shape = _shape(type)
    if DYNAMIC in shape or array.shape not in (shape, (np.prod(shape),)):
        raise ValueError(f"{given!r} does not have the shape of {type}")
    pairs = zip(array.ravel(), lane_types(type), strict=True)
    lanes = tuple(Lane(const(_bits(x, t, m.width(t)), m.width(t))) for x, t in pairs)
    return carriers.unflatten(m, lanes, [type])[0]


def _bits(given: Any, type: Type, width: int) -> int:
    """A string is hex bits, or a float such as "nan" or "-inf"."""
    try:
        if isinstance(given, str) and given.startswith("0x"):
            given = int(given, 16)
        elif isinstance(type, FloatType):
            return float_bits(float(given), type)
        if isinstance(given, int) and -(1 << width) <= 2 * given < 2 << width:
            return given
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{given!r} is not a value of type {type}")


def _plain(value: Any, type: Type) -> Any:
    if isinstance(value, Tensor):
        assert isinstance(type, TensorType)
        type = TensorType(tuple(values_at(value.sizes, {})), type.element)
    shape, lanes, types = _shape(type), carriers.flatten(value, type), lane_types(type)
    scalars = [_scalar(*each) for each in zip(show_lanes(lanes, types, {}), types, strict=True)]
    return np.array(scalars, object).reshape(shape).tolist()


def _scalar(shown: dict[str, str], type: Type) -> Any:
    if "hex" not in shown:
        return shown["value"]
    if isinstance(type, FloatType):
        return float_value(int(shown["hex"], 16), type)
    return shown["value"] == "true" if type == I1 else int(shown["value"])
