"""Edits that keep the ops and make them plainer, and the order in which programs are plain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from strategies.environments import has_scalar, target_env
from verify.campaign.retyping import Retyping, Shape
from verify.campaign.triage.reducer.cuts import is_constant
from verify.campaign.triage.reducer.edits import Edit, idle_parts
from verify.ir import types
from verify.ir.attributes import Constant, float_bits
from verify.ir.program import SEGMENTS, Function, Operation, Value
from verify.ir.text.attr_kinds import Keyword
from verify.ir.text.syntax import REQUIRED, Attr
from verify.ir.traits import Trait
from verify.ir.types import (
    DYNAMIC,
    FloatType,
    IndexType,
    IntType,
    MemRefType,
    Shaped,
    TensorType,
    Type,
)
from verify.rewriters.program import Program

_SCALARS = (
    *(types.I32, types.F32, types.INDEX, types.I1, types.I8),
    *(types.I16, types.I64, types.F64, types.F16),
)
_FIRST_WORDS = 2
_NEVER_ZERO = ("stride", "step")  # A verifier may take 0 there, but a maintainer would not.
_LONG_LIST = 8

Size = tuple[int, ...]


def size(program: Program, environments: Sequence[str]) -> Size:
    """Of two programs, that with the lesser size is the better reproducer."""
    placed = program.placed
    ops, function = list(placed.walk()), placed.function
    parts = _types(program)
    scalars = [part for part in parts if isinstance(part, IntType | FloatType)]
    env = placed.target_env or ""
    return (
        sum(not (op.is_terminator or is_constant(op)) for op in ops),
        len(ops) + sum(len(op.successors) + len(op.regions) for op in ops),
        sum(len(op.results) for op in ops) + len(function.result_types),
        len(placed.modules),
        # Emulation is a cause of its own, so a failure keeps it only when it needs it.
        bool(env) and not all(has_scalar(env, str(each)) for each in scalars),
        sum(_oddness(part) for part in parts),
        sum(_bulk(part) for part in parts),
        sum(_weight(op, program) for op in ops),
        len(_repeats(function)),
        len(function.arguments) + len(function.attributes),
        [*(each and target_env(each) for each in environments), env].index(env),
    )


def _types(program: Program) -> list[Type]:
    values = (value for each in program.placed.with_callees() for value in each.values())
    return list(dict.fromkeys(part for each in values for part in types.nested_types(each.type)))


def _oddness(type: Type) -> int:
    if isinstance(type, IntType | FloatType | IndexType):
        return _SCALARS.index(type) if type in _SCALARS else len(_SCALARS)
    element = getattr(type, "element", types.I32)
    return 0 if isinstance(element, IntType | FloatType | IndexType) else len(_SCALARS)


def _bulk(type: Type) -> int:
    """One-lane, 0-D and dynamic shapes are special cases, so they weigh more than two lanes."""
    if not isinstance(type, Shaped):
        return 8 * isinstance(type, types.ComplexType)
    odd = sum(size < 2 for size in type.shape) if type.shape else 3
    is_special = isinstance(type, TensorType) or getattr(type, "scalable", None)
    extras = 4 * bool(is_special) + 40 * bool(getattr(type, "layout", None))
    return sum(2 * max(size, 2) + 2 for size in type.shape) + odd + 3 * (not type.shape) + extras


def _weight(op: Operation, program: Program) -> int:
    attributes = () if op.unmodelled else program.table.ops[op.name].attributes
    return len(op.unread) + sum(_distance(op[attr.name], attr) for attr in attributes)


def _distance(value: Any, attr: Attr) -> int:
    """From the plainest value."""
    if isinstance(value, Constant):
        one = _one(value.type) if value.lanes else 1
        return sum(2 - (bits == one) for bits in set(value.lanes) if bits) + len(set(value.lanes))
    if attr.default is not REQUIRED and value == attr.default:
        return 0
    if isinstance(attr, Keyword) and value in attr.cases:
        return 1 + attr.cases.index(value)
    if type(value) is tuple:
        return sum(abs(x) if x != DYNAMIC else 1 for x in value if isinstance(x, int))
    return len(value) if isinstance(value, frozenset) else 1


def _one(type: Type) -> int:
    scalar = types.lane_types(type)[0]
    return float_bits(1.0, scalar) if isinstance(scalar, FloatType) else 1


def simplifications(program: Program, environments: Sequence[str]) -> Iterator[Iterator[Edit]]:
    """For each thing that can change, its alternatives, the plainest first."""
    function, parts = program.placed.function, _types(program)
    idle = idle_parts(program.placed)
    yield (Edit(dropped=frozenset({each})) for each in function.arguments if each in idle)
    yield (Edit(environment=each) for each in environments)
    yield iter([Edit(is_bare=True)])
    for part in parts:
        yield _retyped(part, _plainer_types(part))
    shapes = dict.fromkeys(part.shape for part in parts if isinstance(part, Shaped))
    for shape in shapes:
        yield _retyped(shape, _smaller_shapes(shape))
    for length in dict.fromkeys(length for shape in shapes for length in shape):
        yield _retyped(length, _smaller_sizes(length))
    lengths = sorted({length for shape in shapes for length in shape if length > 1})
    yield iter([Edit(retypings=tuple(Retyping(length, length - 1) for length in lengths))])
    for op, at in _repeats(function):
        operands = (*op.operands[:at], Value(op.operands[at].type), *op.operands[at + 1 :])
        yield iter([Edit({op: (replace(op, operands=operands),)})])
    for op in function.walk():
        if op.unread:
            yield iter([Edit({op: (replace(op, unread={}),)})])
        if not op.unmodelled:
            for attr in program.table.ops[op.name].attributes:
                yield _with_attribute(op, attr)


def _retyped(old: Any, options: Iterator[Any]) -> Iterator[Edit]:
    return (Edit(retypings=(Retyping(old, new),)) for new in options if new != old)


def _plainer_types(type: Type) -> Iterator[Type]:
    if isinstance(type, IntType | FloatType | IndexType):
        # An index is converted to another type, so it is no plainer than any.
        yield from (each for each in _SCALARS[: _oddness(type)] if each != types.INDEX)
    elif isinstance(type, MemRefType):
        yield replace(type, layout=None)
    elif isinstance(type, TensorType | types.VectorType | types.ComplexType):
        yield type.element
        if isinstance(type, Shaped) and DYNAMIC not in type.shape:
            yield types.VectorType(type.shape, type.element)


def _smaller_shapes(shape: Shape) -> Iterator[Shape | None]:
    yield None
    yield from ((*shape[:axis], *shape[axis + 1 :]) for axis in range(len(shape)) if shape[1:])
    for axis, length in enumerate(shape):
        yield from ((*shape[:axis], less, *shape[axis + 1 :]) for less in _smaller_sizes(length))
    yield (2,)


def _smaller_sizes(length: int) -> Iterator[int]:
    options = dict.fromkeys((2, 1, 3, 4, length // 2, length - 1))
    return (each for each in options if 0 < each < max(length, 3))


def _with_attribute(op: Operation, attr: Attr) -> Iterator[Edit]:
    for value in _plainer_values(op[attr.name], attr) if attr.name != SEGMENTS else ():
        if value != op[attr.name]:
            yield Edit({op: (replace(op, attributes={**op.attributes, attr.name: value}),)})


def _plainer_values(value: Any, attr: Attr) -> Iterator[Any]:
    if attr.default is not REQUIRED:
        yield attr.default
    if isinstance(value, frozenset):
        yield from (value - {flag} for flag in sorted(value))
    elif isinstance(attr, Keyword):
        yield from attr.cases[:_FIRST_WORDS]
    elif isinstance(value, Constant) and value.lanes:
        splats = dict.fromkeys((0, _one(value.type), *value.lanes[:_LONG_LIST]))
        width = len(value.lanes) if isinstance(value.type, types.ComplexType) else 1
        if not isinstance(types.element_of(value.type), types.ComplexType) or width > 1:
            yield from (Constant(value.type, (bits,) * width) for bits in splats)
    elif type(value) is tuple and all(isinstance(item, int) for item in value):
        least = int(any(word in attr.name.lower() for word in _NEVER_ZERO))
        yield tuple(min(item, least) for item in value)
        for at, item in enumerate(value[:_LONG_LIST]):
            lesser = (less for less in dict.fromkeys((0, 1, item // 2)) if least <= less < item)
            yield from ((*value[:at], less, *value[at + 1 :]) for less in lesser)


def _repeats(function: Function) -> list[tuple[Operation, int]]:
    """The later uses of a value by arithmetic. One that stays shows that the fault needs it."""
    seen, repeats = set[Value](), []
    for op in function.body.entry.ops:
        for at, value in enumerate(op.operands if Trait.PURE in op.traits else ()):
            if value in seen and not op.regions:
                repeats.append((op, at))
            elif not isinstance(value.type, MemRefType):
                seen.add(value)
    return repeats
