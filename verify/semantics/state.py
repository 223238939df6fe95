"""What differs between the paths of a run: it is copied at a branch, and merged at a join."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from verify.semantics.lanes import Lanes
from verify.semantics.paths import START, Route
from verify.terms.term import FALSE, TRUE, Term

Select = Callable[[Term, Lanes, Lanes], Lanes]


class Variable:
    """The identity of a piece of memory. Its contents are in the state."""


@dataclass(eq=False)
class State:
    route: Route = START
    memory: dict[Variable, Lanes] = field(default_factory=dict)

    @property
    def path(self) -> Term:
        """Holds on the inputs that get here."""
        return self.route.path

    def copy(self) -> State:
        return State(self.route, self.memory.copy())

    def split(self, condition: Term) -> tuple[State, State]:
        """For the arm that is taken where the condition holds, and for the other."""
        then, otherwise = self.route.split(condition)
        return State(then, self.memory.copy()), State(otherwise, self.memory.copy())

    def joined(self, condition: Term, other: State, select: Select) -> State:
        """This memory where the condition holds, and else the other. The caller sets the route."""
        memory = other.memory | self.memory
        for variable in self.memory.keys() & other.memory.keys():
            memory[variable] = select(condition, self.memory[variable], other.memory[variable])
        return State(self.route, memory)

    def same_as(self, earlier: State) -> Term:
        """Holds only where the memory is as it was."""
        return TRUE if self.memory == earlier.memory else FALSE
