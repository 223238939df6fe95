"""Interpreting a function on given values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from verify.execution import given_buffers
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
    TensorType,
    Type,
    VectorType,
    lane_types,
    shape_of,
)
from verify.refinement.showing import show_lanes
from verify.semantics import carriers
from verify.semantics.bound import Bound
from verify.semantics.definition import OpDef
from verify.semantics.interpreter import interpret
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine, Setup
from verify.semantics.pointers import Pointer
from verify.semantics.recasts import is_reference
from verify.semantics.tensors import Tensor
from verify.semantics.unmodelled import unmodelled
from verify.terms.numpy_backend import values_at
from verify.terms.term import const

_BOUND = Bound(longest=65_536)


class UndefinedBehaviour(Exception):
    """The function has undefined behaviour on these arguments."""


class Ending(NamedTuple):
    """`buffers` has the final contents of each argument that is one, by its name."""

    results: list[Any]
    buffers: dict[str, Any]


def execute(placed: Placed, arguments: Sequence[Any], table: OpTable[OpDef]) -> list[Any]:
    """The results, and then the final contents of each buffer among the arguments."""
    results, buffers = run_to_end(placed, arguments, table)
    return [*results, *buffers.values()]


def run_to_end(placed: Placed, arguments: Sequence[Any], table: OpTable[OpDef]) -> Ending:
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
    m = Machine(Setup(32 if spirv else 64, first_call=True, bound=_BOUND))
    # Building an empty tensor makes an undefined value, which needs an op.
    m.op = function.body.entry.ops[-1]
    names = [f"%{value.name or number}" for number, value in enumerate(function.arguments)]
    types = [value.type for value in function.arguments]
    values = [_value(m, *each) for each in zip(arguments, types, names, strict=True)]
    run = interpret(placed, values, m, table)
    happened = values_at([event.condition for event in m.record.undefined_behaviour], {})
    for event, holds in zip(m.record.undefined_behaviour, happened, strict=True):
        if holds:
            raise UndefinedBehaviour(f"{event.op.name} has undefined behaviour: {event.what}")
    for event in m.record.cut_off:
        if values_at([event.condition], {}) == [1]:
            raise Unsupported(event.what)
    results = [_plain(m, *each) for each in zip(run.results, function.result_types, strict=True)]
    given = zip(names, values, types, strict=True)
    return Ending(
        results, {name: _plain(m, x, type) for name, x, type in given if is_reference(type)}
    )


def _shape(type: Type) -> tuple[int, ...]:
    match type:
        case VectorType(shape, element) | TensorType(shape, element):
            return shape + _shape(element)
        case ArrayType(length, element):
            return (length, *_shape(element))
    count = len(lane_types(type))
    return (count,) if count > 1 or isinstance(type, ComplexType) else ()


def _value(m: Machine, given: Any, declared: Type, name: str) -> Any:
    type = given_buffers.as_tensor(m, declared) if is_reference(declared) else declared
    array, shape = np.array(given, object), _shape(type)
    if isinstance(type, TensorType) and array.ndim == len(shape):
        sizes = zip(type.shape, array.shape, strict=False)
        type = TensorType(tuple(b if a == DYNAMIC else a for a, b in sizes), type.element)
        shape = _shape(type)
    if DYNAMIC in shape or array.shape not in (shape, (np.prod(shape),)):
        raise ValueError(
            f"{given!r} does not have the shape of {declared if is_reference(declared) else type}"
        )
    pairs = zip(array.ravel(), lane_types(type), strict=True)
    lanes = tuple(Lane(const(_bits(x, t, m.width(t)), m.width(t))) for x, t in pairs)
    if is_reference(declared):
        return given_buffers.holding(m, name, declared, shape_of(type), lanes)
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


def _plain(m: Machine, value: Any, type: Type) -> Any:
    if is_reference(type):
        if isinstance(value, Pointer) and not value.view:
            raise Unsupported("a result that points into a buffer")
        poison, lasts = values_at([value.buffer.poison, value.buffer.outlives(m)], {})
        if poison or not lasts:
            return "poison" if poison else "freed"
        value, type = given_buffers.contents(m, value), given_buffers.as_tensor(m, type)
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
