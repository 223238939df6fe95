"""SPIR-V's pointers."""

from __future__ import annotations

from dataclasses import replace

from verify.ir.types import Type
from verify.records import frozen
from verify.semantics import storage
from verify.semantics.buffers import Buffer, Needs
from verify.semantics.exact import Exact, Range
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.views import View
from verify.terms.term import FALSE, TRUE, Term


@frozen(eq=False)
class Pointer:
    """To bit `address` of a buffer.

    `known` has the ranges of the indices in the address that have been checked. `view` is the
    memref that it was cast from, if it still points to the start of that one's allocation.
    """

    buffer: Buffer
    address: Exact = Exact()
    known: tuple[tuple[Term, Range], ...] = ()
    view: View | None = None

    def moved(self, distance: Exact | int, *known: tuple[Term, Range]) -> Pointer:
        return Pointer(self.buffer, self.address + distance, self.known + known)

    def needs(self, m: Machine, type: Type, *, write: bool = False) -> Needs:
        width = max((slot.start + slot.width for slot in storage.slots(m, type)), default=0)
        inside = self.buffer.holds(self.address, width, True, dict(self.known))
        return self.buffer.needs(m, inside, write=write)

    def load(self, m: Machine, type: Type) -> Lanes:
        self.needs(m, type).require(m)
        return self.buffer.read(m, self.address, type)

    def store(self, m: Machine, value: Lanes, type: Type) -> None:
        self.needs(m, type, write=True).require(m)
        self.buffer.write(m, [(TRUE, self.address, value)], type)

    def poisoned(self, condition: Term) -> Pointer:
        return self if condition is FALSE else replace(self, buffer=self.buffer.poisoned(condition))

    def restricted(self, *, read_only: bool, write_only: bool) -> Pointer:
        if not (read_only or write_only):
            return self
        buffer = replace(self.buffer, read_only=TRUE) if read_only else self.buffer
        buffer = replace(buffer, write_only=TRUE) if write_only else buffer
        return Pointer(buffer, self.address, self.known)

    def merged(self, condition: Term, other: Pointer) -> Pointer:
        view = self.view.merged(condition, other.view) if self.view and other.view else None
        address = self.address.where(condition, other.address)
        return Pointer(self.buffer.merged(condition, other.buffer), address, (), view)
