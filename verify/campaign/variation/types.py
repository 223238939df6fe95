"""Other element types, sizes, shapes and layouts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from strategies.choices import Unfit
from verify.campaign.retyping import Retyping
from verify.campaign.variation.constants import refitted
from verify.campaign.variation.subject import Subject
from verify.ir.editing import edited
from verify.ir.layouts import Strided
from verify.ir.program import SEGMENTS, Function, Operation, Value
from verify.ir.types import (
    BF16,
    DYNAMIC,
    F16,
    F32,
    F64,
    I1,
    I8,
    I16,
    I32,
    I64,
    INDEX,
    FloatType,
    IndexType,
    IntType,
    MemRefType,
    Shaped,
    Type,
    VectorType,
    lane_count,
)

_INTEGERS = (I32, I32, I8, I8, I16, I64, I64, INDEX, I1, IntType(4))
_FLOATS = (F32, F32, F16, F64, BF16)
_SIZES = (1, 1, 2, 2, 3, 4, 4, 5, 6, 8)
_SHAPES = ((1,), (2,), (3,), (4,), (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (1, 2, 1))
_MOST_LANES = 64


def _scalar_of(type: Type) -> Type:
    return _scalar_of(type.element) if isinstance(type, Shaped) else type


def _types(function: Function) -> list[Type]:
    return list(dict.fromkeys(value.type for value in function.values()))


def retyped(function: Function, some: Iterable[Value], convert: Callable[[Type], Type]) -> Function:
    """Constants follow their results."""
    values = {old: Value(type) for old in some if (type := convert(old.type)) != old.type}
    for old, new in values.items():
        grows = isinstance(new.type, VectorType) and lane_count(new.type) > lane_count(old.type)
        if grows and lane_count(new.type) > _MOST_LANES:
            raise Unfit
    starts = (op for op in function.walk() if op.results and not op.operands)
    ops = {op: [refitted(op, values[op.results[0]])] for op in starts if op.results[0] in values}
    return edited(function, ops, values)


def with_scalar(function: Function, old: Type, new: Type) -> Function:
    return retyped(function, function.values(), Retyping(old, new).of)


def other_element(subject: Subject) -> Function:
    scalars = dict.fromkeys(map(_scalar_of, _types(subject.function)))
    old = subject.among(x for x in scalars if isinstance(x, IntType | IndexType | FloatType))
    is_float = isinstance(old, FloatType) != subject.drawing.one_in(5)
    new = subject.among(x for x in (_FLOATS if is_float else _INTEGERS) if x != old)
    return with_scalar(subject.function, old, new)


def other_float(subject: Subject) -> Function:
    """No address depends on which float it is."""
    scalars = dict.fromkeys(map(_scalar_of, _types(subject.function)))
    old = subject.among(x for x in scalars if isinstance(x, FloatType))
    return with_scalar(subject.function, old, subject.among(x for x in _FLOATS if x != old))


def other_size(subject: Subject) -> Function:
    """Along one axis of one type, or wherever that size stands. Attributes follow if they must."""
    function = subject.function
    chosen = subject.among(x for x in _types(function) if isinstance(x, Shaped) and x.shape)
    axis = subject.drawing.below(len(chosen.shape))
    old, is_everywhere = chosen.shape[axis], not subject.drawing.one_in(3)
    sizes = (*_SIZES, *[DYNAMIC] * (0 if isinstance(chosen, VectorType) else 4))
    new = subject.among(size for size in sizes if size != old)

    def convert(type: Type) -> Type:
        if type == chosen and not is_everywhere:
            return replace(chosen, shape=_put(chosen.shape, axis, new))
        if not (is_everywhere and isinstance(type, Shaped)):
            return type
        if new == DYNAMIC and isinstance(type, VectorType):
            return type
        return replace(type, shape=tuple(new if size == old else size for size in type.shape))

    function = retyped(function, function.values(), convert)
    broken = (op for op in function.walk() if not subject.is_well_typed(op))
    mended = {op: [subject.first_well_typed(_resized(op, old, new))] for op in broken}
    return edited(function, mended)


def _put(numbers: tuple[int, ...], place: int, number: int) -> tuple[int, ...]:
    return (*numbers[:place], number, *numbers[place + 1 :])


def _resized(op: Operation, old: int, new: int) -> Iterator[Operation]:
    """With the new size in one of its lists, or with that list's positions moved in range."""
    for name, numbers in op.attributes.items() if DYNAMIC not in (old, new) else ():
        if name != SEGMENTS and is_list(numbers):
            for moved in (
                [new if number == old else number for number in numbers],
                [min(number, new - 1) for number in numbers],
                [max(number + new - old, 0) if number > 0 else number for number in numbers],
            ):
                yield replace(op, attributes={**op.attributes, name: tuple(moved)})


def is_list(value: object) -> bool:
    return isinstance(value, tuple) and bool(value) and all(type(x) is int for x in value)


def other_shape(subject: Subject) -> Function:
    """Scalars or vectors become vectors of any shape, which suits ops that go lane by lane."""
    function = subject.function
    plain = [x for x in _types(function) if isinstance(x, VectorType) or _is_scalar(x)]
    old = subject.among(getattr(type, "shape", None) for type in plain)
    new = subject.among((None, *_SHAPES))

    def convert(type: Type) -> Type:
        if type not in plain or getattr(type, "shape", None) != old:
            return type
        return _scalar_of(type) if new is None else VectorType(new, _scalar_of(type))

    return retyped(function, function.values(), convert)


def _is_scalar(type: Type) -> bool:
    return isinstance(type, IntType | IndexType | FloatType)


def other_layout(subject: Subject) -> Function:
    """Strides only grow by a common factor, so that no two elements come to share a cell."""
    function = subject.function
    if any(isinstance(x.type, MemRefType) for op in function.walk() for x in op.results):
        raise Unfit  # The layout of a view would have to follow.
    types = (argument.type for argument in function.arguments)
    old = subject.among(type for type in types if isinstance(type, MemRefType))
    factor, offset = subject.among((1, 1, 2, 3)), subject.among((0, 1, 2, 5, DYNAMIC))
    strides = tuple(stride if stride == DYNAMIC else stride * factor for stride in old.strides)
    new = replace(old, layout=subject.among((None, *[Strided(strides, offset)] * 3)))
    return retyped(function, function.values(), lambda type: new if type == old else type)
