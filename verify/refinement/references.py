"""Memrefs and pointers as arguments."""

from collections.abc import Sequence
from dataclasses import replace

from verify.ir.types import ArrayType, MemRefType, PointerType, RuntimeArrayType, StructType, Type
from verify.semantics import allocations
from verify.semantics.buffers import Buffer
from verify.semantics.given import given, pointee_size
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Lifetime
from verify.semantics.pointers import Pointer
from verify.semantics.recasts import Reference, recast
from verify.semantics.views import View
from verify.terms.term import Term, all_of, variable


def arbitrary(m: Machine, name: str, type: Type) -> Reference:
    """With an allocation of its own."""
    if isinstance(type, MemRefType):
        return given(m, name, type)
    assert isinstance(type, PointerType)
    # A pointer to a number is the start of any number of them, as in C.
    open_ended = not isinstance(type.element, StructType | ArrayType | RuntimeArrayType)
    size = pointee_size(m, name, type.element, open_ended=open_ended)
    initial = allocations.arbitrary(m, name, allocations.cell_type(m, type.element), size)
    return Pointer(Buffer.of(Allocation(size, Lifetime.ARGUMENT, initial)))


def maybe_one_of(m: Machine, name: str, own: Reference, earlier: Sequence[Reference]) -> Reference:
    """`earlier` are the arguments of the same type before it."""
    if not earlier or m.assumes("distinct-buffers"):
        return own
    buffer = own.buffer
    for number, other in reversed(list(enumerate(earlier))):
        same = variable(f"{name}.is{number}", 1) & _same_layout(own, other)
        buffer = other.buffer.merged(same, buffer)
    return replace(own, buffer=buffer)


def _same_layout(a: Reference, b: Reference) -> Term:
    """For views, so that the allocation of each fits the other."""
    if not (isinstance(a, View) and isinstance(b, View)):
        return a.buffer.options[-1][1].size.equals(b.buffer.options[-1][1].size)
    same = all_of(map(Term.eq, a.sizes, b.sizes)) & a.offset.equals(b.offset)
    return same & all_of(x.equals(y) for x, y in zip(a.strides, b.strides, strict=True))


def passed(m: Machine, value: Reference, type: Type, carrier: Type) -> Reference:
    """As the machine's function takes it."""
    if isinstance(value, View):
        value = replace(value, sizes=tuple(x.sext(m.setup.index_width) for x in value.sizes))
    return value if carrier == type else recast(m, value, carrier)
