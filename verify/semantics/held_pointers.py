"""A variable that holds a pointer, as when a branch or a loop yields a buffer.

A model has no addresses, so the variable holds the pointer's number among those that were stored.
"""

from dataclasses import dataclass, field

from verify.ir.errors import Unsupported
from verify.ir.types import I32, Type
from verify.semantics.allocations import local
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Lifetime
from verify.semantics.pointers import Pointer
from verify.terms.term import FALSE, TRUE, const


@dataclass(eq=False)
class _PointerVariable(Allocation):
    stored: list[Pointer] = field(default_factory=list)


def variable(m: Machine) -> Pointer:
    return Pointer(local(m, _PointerVariable(Exact(I32.width), Lifetime.STACK)))


def holds_pointers(place: Pointer) -> bool:
    return any(isinstance(allocation, _PointerVariable) for _, allocation in place.buffer.options)


def _stored_in(place: Pointer, type: Type) -> list[Pointer]:
    match place.buffer.options:
        case [(_, _PointerVariable(stored=stored))]:
            return stored
    raise Unsupported(f"{type} in memory")


def store(m: Machine, place: Pointer, value: Pointer, type: Type) -> None:
    stored = _stored_in(place, type)
    if value not in stored:
        stored.append(value)
    place.store(m, (Lane(const(stored.index(value), I32.width)),), I32)


def load(m: Machine, place: Pointer, type: Type) -> Pointer:
    """It is poison where none was stored."""
    stored, [number] = _stored_in(place, type), place.load(m, I32)
    cases = [(number.bits.eq(n), pointer) for n, pointer in enumerate(stored)]
    possible = [case for case in cases if case[0] is not FALSE]
    found = possible.pop()[1] if possible else Pointer(Buffer((), TRUE))
    for condition, pointer in possible:
        found = pointer.merged(condition, found)
    return found.poisoned(number.poison)
