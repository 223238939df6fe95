"""Atomics. With one invocation each loads, operates and stores, and gives the old value."""

from collections.abc import Callable
from functools import lru_cache, partial

from verify.dialects import integer_rules
from verify.dialects.forms import Kind, operand_list, require_same
from verify.dialects.spirv.access_attributes import SCOPE, semantics
from verify.dialects.spirv.forms import (
    checked,
    is_float,
    is_integer,
    is_number,
    new_dialect,
    pointer,
)
from verify.ir.errors import require
from verify.ir.program import Operation, Placed, Value
from verify.ir.text.syntax import Form
from verify.ir.traits import NO_TRAITS
from verify.ir.types import IntType, Type
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.packing import bitwise, field_of
from verify.semantics.pointers import Pointer
from verify.semantics.scalars import Rule, combine
from verify.terms.term import TRUE

dialect = new_dialect(NO_TRAITS)
op = dialect.op


def _pointee(op: Operation) -> list[Type]:
    return [pointer(op.operands[0].type).element]


def _form(values: int, kind: Kind = is_integer, *orders: str, results: int = 1) -> Form:
    def typing(op: Operation) -> None:
        [type] = _pointee(op)
        require(kind(type), f"does not take the type {type}")
        require_same(type, *op.operand_types[1:], *(result.type for result in op.results))

    attributes = (SCOPE, *map(semantics, orders or ["semantics"]))
    inline = " ".join(f"${attr.name}" for attr in attributes)
    template = f"{inline} {operand_list(1 + values)} $attrs : $T0"
    infer = _pointee if results else None
    return checked(Form(template, typing, 1 + values, results, attributes, infer))


def _updating(update: Callable[..., Lanes]) -> Callable[..., Lanes]:
    def meaning(m: Machine, place: Pointer, *operands: Lanes) -> Lanes:
        old = place.load(m, m.op.type)
        place.store(m, update(m, old, *operands), m.op.type)
        return old

    return meaning


def _by(rule: Rule) -> Callable[..., Lanes]:
    return _updating(lambda m, *all: (combine(m, rule, m.op.type, *(x for [x] in all)),))


def _bitwise(m: Machine, place: Pointer, operand: Lanes, *, clears: bool) -> Lanes:
    field = None if m.op.results[0] in _used(m.placed) else field_of(operand[0], clears=clears)
    if not field:
        return _updating(partial(bitwise, clears=clears))(m, place, operand)
    place.needs(m, m.op.type, write=True)._replace(readable=~place.buffer.write_only).require(m)
    address, type = place.address + field.start, IntType(field.operand.bits.width)
    is_set = field.operand.bits.value == (0 if clears else (1 << type.width) - 1)
    old = (field.operand,) if is_set else place.buffer.read(m, address, type)
    new = bitwise(m, old, (field.operand,), clears=clears)
    place.buffer.write(m, [(TRUE, address, new)], type)
    return (Lane(operand[0].bits.like(0), TRUE),)


@lru_cache(maxsize=4)
def _used(placed: Placed) -> frozenset[Value]:
    return frozenset(value for op in placed.walk() for value in op.uses)


op("spirv.AtomicIAdd", _form(1))(_by(lambda m, old, x: old + x))
op("spirv.AtomicISub", _form(1))(_by(lambda m, old, x: old - x))
op("spirv.AtomicXor", _form(1))(_by(lambda m, old, x: old ^ x))
op("spirv.AtomicSMax", _form(1))(_by(integer_rules.maxs))
op("spirv.AtomicSMin", _form(1))(_by(integer_rules.mins))
op("spirv.AtomicUMax", _form(1))(_by(integer_rules.maxu))
op("spirv.AtomicUMin", _form(1))(_by(integer_rules.minu))
op("spirv.AtomicIIncrement", _form(0))(_by(lambda m, old: old + 1))
op("spirv.AtomicIDecrement", _form(0))(_by(lambda m, old: old - 1))
op("spirv.AtomicAnd", _form(1))(partial(_bitwise, clears=True))
op("spirv.AtomicOr", _form(1))(partial(_bitwise, clears=False))
op("spirv.AtomicExchange", _form(1, is_number), since=14)(_updating(lambda m, old, x: x))
op("spirv.EXT.AtomicFAdd", _form(1, is_float), since=14, was=[("spv.AtomicFAddEXT", 15)])(
    _by(lambda m, old, x: old + x)
)

_COMPARING = _form(2, is_integer, "equal_semantics", "unequal_semantics")


@_updating
def _compare_exchange(m: Machine, old: Lanes, new: Lanes, expected: Lanes) -> Lanes:
    """A new value that is not stored leaves no poison behind."""
    found, wanted = m.use(*old), m.use(*expected)
    [kept] = m.select(found.bits.eq(wanted.bits), new, (found,))
    return (kept._replace(poison=kept.poison | found.poison | wanted.poison),)


op("spirv.AtomicCompareExchange", _COMPARING, since=14)(_compare_exchange)
# The specification gives it the same meaning: it never fails spuriously.
op("spirv.AtomicCompareExchangeWeak", _COMPARING)(_compare_exchange)


@op("spirv.AtomicLoad", _form(0, is_number), since=24)
def atomic_load(m: Machine, place: Pointer) -> Lanes:
    return place.load(m, m.op.type)


@op("spirv.AtomicStore", _form(1, is_number, results=0), since=24)
def atomic_store(m: Machine, place: Pointer, value: Lanes) -> list[Lanes]:
    place.store(m, value, m.op.operands[1].type)
    return []
