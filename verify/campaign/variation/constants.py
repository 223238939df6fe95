"""Other values for a constant, and its value in another type."""

from dataclasses import replace
from math import isfinite

from strategies.choices import Unfit
from strategies.literals import FLOATS, INTEGERS, number
from verify.campaign.retyping import converted
from verify.campaign.variation.subject import Subject
from verify.ir.attributes import Constant, float_bits, float_value, storage_width, to_signed
from verify.ir.editing import edited
from verify.ir.program import Function, Operation, Value
from verify.ir.types import (
    DYNAMIC,
    FloatType,
    IndexType,
    IntType,
    Type,
    VectorType,
    element_of,
    lane_count,
    shape_of,
)

_MOST_LANES = 64


def has_literals(type: Type) -> bool:
    is_static = DYNAMIC not in shape_of(type) and lane_count(type) > 0
    return is_static and isinstance(element_of(type), IntType | IndexType | FloatType)


def value_of(op: Operation) -> Constant | None:
    value = op.attributes.get("value")
    return value if isinstance(value, Constant) and has_literals(value.type) else None


def _bits(value: float, element: Type) -> int:
    if isinstance(element, FloatType):
        return float_bits(value, element)
    return (int(value) if isfinite(value) else 0) % 2 ** storage_width(element)


def _number(bits: int, element: Type) -> float:
    if isinstance(element, FloatType):
        return float_value(bits, element)
    return to_signed(bits, storage_width(element))


def _edge(subject: Subject, element: Type) -> int:
    if isinstance(element, FloatType):
        text = number(subject.among(FLOATS), element.name)
        return int(text, 16) if text.startswith("0x") else _bits(float(text), element)
    width = max(storage_width(element), 2)
    return _bits(int(number(subject.among(INTEGERS), f"i{width}")), element)


def _lane(subject: Subject, element: Type) -> int:
    """An edge value, or one near a constant or a size of the function: folders compare those."""
    function = subject.function
    constants = filter(None, map(value_of, function.walk()))
    near = [_number(each.lanes[0], element_of(each.type)) for each in constants]
    if not isinstance(element, FloatType):
        shapes = (getattr(value.type, "shape", ()) for value in function.values())
        near += sorted({size for shape in shapes for size in shape if size != DYNAMIC})
    if not near or subject.drawing.one_in(2):
        return _edge(subject, element)
    value = subject.among(near)
    return _bits(subject.among((value, value, value + 1, value - 1, -value, 2 * value)), element)


def drawn_constant(subject: Subject, type: Type) -> Constant:
    count = lane_count(type)
    is_scalable = isinstance(type, VectorType) and type.scalable
    is_mixed = 1 < count <= _MOST_LANES and not is_scalable and subject.drawing.one_in(3)
    cycle = [_lane(subject, element_of(type)) for _ in range(min(count, 3) if is_mixed else 1)]
    return Constant(type, tuple((cycle * count)[:count] if is_mixed else cycle))


def constant_op(subject: Subject, type: Type, user: Operation) -> Operation:
    name = "spirv.Constant" if user.dialect == "spirv" else "arith.constant"
    is_in_use = any(op.name == name for op in subject.function.walk())
    if not (has_literals(type) and (is_in_use or name in subject.stock.ops)):
        raise Unfit
    return subject.stock.table.create(name, (), [type], value=drawn_constant(subject, type))


def refitted(op: Operation, result: Value) -> Operation:
    """A constant op with the nearest value of that result's type."""
    old, type = value_of(op), result.type
    if old is None or not has_literals(type):
        return op
    return replace(op, attributes={**op.attributes, "value": converted(old, type)})


def other_constant(subject: Subject) -> Function:
    op = subject.among(op for op in subject.function.walk() if value_of(op))
    value = drawn_constant(subject, op["value"].type)
    new = replace(op, attributes={**op.attributes, "value": value})
    return edited(subject.function, {op: [new]})
