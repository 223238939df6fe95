"""Pointers into a function's own variables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from verify.semantics.lanes import Lanes, parts
from verify.semantics.machine import Machine
from verify.semantics.state import Variable
from verify.terms.term import FALSE, Term


class Descent(NamedTuple):
    """To the part at a position, among parts of `size` lanes."""

    position: Term
    size: int


@dataclass(frozen=True, eq=False)
class Pointer:
    variable: Variable
    path: tuple[Descent, ...] = ()

    def load(self, m: Machine) -> Lanes:
        lanes = m.state.memory[self.variable]
        for position, size in self.path:
            lanes = m.pick(position, parts(lanes, size))
        return lanes

    def store(self, m: Machine, value: Lanes) -> None:
        for depth in reversed(range(len(self.path))):
            whole = Pointer(self.variable, self.path[:depth]).load(m)
            value = replace_part(m, whole, self.path[depth].position, value)
        m.state.memory[self.variable] = value


def replace_part(m: Machine, whole: Lanes, position: Term, new: Lanes) -> Lanes:
    """`whole` is made of parts as long as `new`."""
    return tuple(
        lane
        for number, old in enumerate(parts(whole, len(new)))
        for lane in m.select(FALSE if number >> position.width else position.eq(number), new, old)
    )
