"""What differs between the paths of a run: it is copied at a branch, and merged at a join."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from verify.semantics.lanes import Lanes
from verify.terms.term import TRUE, Term

Select = Callable[[Term, Lanes, Lanes], Lanes]


class Variable:
    """The identity of a piece of memory. Its contents are in the state."""


@dataclass(eq=False)
class State:
    """`path` holds on the inputs that get here."""

    path: Term = TRUE
    memory: dict[Variable, Lanes] = field(default_factory=dict)

    def where(self, condition: Term) -> State:
        """A copy, for the arm that is taken where the condition holds."""
        return State(self.path & condition, dict(self.memory))

    def joined(self, other: State, select: Select) -> State:
        """No input may take both paths."""
        memory = other.memory | self.memory
        for variable in self.memory.keys() & other.memory.keys():
            memory[variable] = select(self.path, self.memory[variable], other.memory[variable])
        return State(self.path | other.path, memory)
