"""What differs between the paths of a run: it is copied at a branch, and merged at a join."""

from __future__ import annotations

from dataclasses import field

from verify.records import dataclass
from verify.semantics.memory import Memory
from verify.semantics.paths import START, Route
from verify.terms.term import Term


@dataclass(eq=False)
class State:
    route: Route = START
    memory: Memory = field(default_factory=Memory)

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

    def joined(self, condition: Term, other: State) -> State:
        """This memory where the condition holds, and else the other. The caller sets the route."""
        return State(self.route, self.memory.joined(other.memory, condition))

    def same_as(self, earlier: State) -> Term:
        """Holds only where the memory is as it was."""
        return self.memory.same_as(earlier.memory)
