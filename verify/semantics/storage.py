"""How a value lies in memory: its scalars in order, low bits first. An i1 takes a byte."""

from functools import lru_cache
from typing import NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.types import (
    I1,
    INDEX,
    ArrayType,
    ComplexType,
    FloatType,
    IntType,
    RuntimeArrayType,
    StructType,
    Type,
    VectorType,
    lane_count,
    lane_types,
)
from verify.semantics import carriers
from verify.semantics.lanes import Lane
from verify.semantics.machine import MAX_INTEGER_WIDTH, Machine
from verify.terms.term import Term

BYTE = 8


class Slot(NamedTuple):
    """One scalar of a stored value: `width` bits from bit `start`."""

    start: int
    width: int
    type: Type


def _index_width(m: Machine) -> int:
    """Memory keeps its layout when the source runs again with a wider index."""
    return m.setup.narrow_index or m.setup.index_width


def size_of(m: Machine, type: Type) -> int:
    """In bits. A runtime array counts as empty."""
    return _size(type, _index_width(m))


def stride_of(m: Machine, type: Type) -> int:
    """From one element of an array or vector to the next."""
    return _stride(type, _index_width(m))


def start_of(m: Machine, type: StructType, member: int) -> int:
    return _starts(type, _index_width(m))[member]


def slots(m: Machine, type: Type) -> tuple[Slot, ...]:
    """One for each lane."""
    carriers.listed_count(type)
    return _slots(type, _index_width(m))


@lru_cache(maxsize=1024)
def _size(type: Type, index_width: int) -> int:
    match type:
        case _ if type == I1:
            return BYTE
        case _ if type == INDEX:
            return index_width
        case IntType() | FloatType() if 0 < type.width <= MAX_INTEGER_WIDTH:
            return type.width
        case VectorType() | ComplexType():
            return lane_count(type) * _size(type.element, index_width)
        case ArrayType(length):
            return length * _stride(type, index_width)
        case RuntimeArrayType():
            return 0
        case StructType(members):
            pairs = zip(_starts(type, index_width), members, strict=True)
            return max((start + _size(member, index_width) for start, member in pairs), default=0)
    raise Unsupported(f"{type} in memory")


def _stride(type: Type, index_width: int) -> int:
    assert isinstance(type, VectorType | ArrayType | RuntimeArrayType)
    declared = 0 if isinstance(type, VectorType) else type.stride * BYTE
    return declared or _size(type.element, index_width)


def _starts(type: StructType, index_width: int) -> list[int]:
    if type.offsets:
        return [offset * BYTE for offset in type.offsets]
    sizes = [_size(member, index_width) for member in type.members]
    return [sum(sizes[:number]) for number in range(len(sizes))]


@lru_cache(maxsize=1024)
def _slots(type: Type, index_width: int) -> tuple[Slot, ...]:
    if isinstance(type, RuntimeArrayType):
        raise Unsupported(f"a value of the type {type}")
    if isinstance(type, ArrayType):
        parts = [(n * _stride(type, index_width), type.element) for n in range(type.length)]
    elif isinstance(type, StructType):
        parts = list(zip(_starts(type, index_width), type.members, strict=True))
    else:
        scalars = [(scalar, _size(scalar, index_width)) for scalar in lane_types(type)]
        return tuple(Slot(n * width, width, scalar) for n, (scalar, width) in enumerate(scalars))
    return tuple(
        slot._replace(start=start + slot.start)
        for start, part in parts
        for slot in _slots(part, index_width)
    )


def stored(m: Machine, lane: Lane, slot: Slot) -> Lane:
    """The bits that a lane leaves in memory. An undefined value is chosen as it is stored."""
    bits, poison, _ = m.use(lane)
    return Lane(carriers.to_bits(m, bits, slot.type).zext(slot.width), poison)


def loaded(m: Machine, bits: Term, type: Type) -> Term:
    if type == I1:
        return bits.extract(0, 1)
    if type == INDEX:
        return m.extend_index(bits, m.setup.index_width)
    return carriers.from_bits(m, bits, type)
