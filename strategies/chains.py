"""Chains of ops on one value, and the steps from which they can be rebuilt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from strategies.choices import Choice, Chooser, Replay, Unfit
from strategies.draft import Draft, is_constant
from strategies.listing import Listing, Operand
from strategies.ops.bodies import returned
from strategies.ops.catalogue import DESCRIPTIONS, roles
from strategies.ops.description import Description
from strategies.scope import Scope
from strategies.types import Dims, Type

_ANY_SIZE = 1000


class Step(NamedTuple):
    key: tuple[str, str]
    type: Type
    """Of the operand that the chain enters through."""
    chained: bool
    """That operand is the step before's result, not a new value."""
    answers: tuple[tuple[str, Any], ...]


class Recipe(NamedTuple):
    steps: tuple[Step, ...]
    environment: str
    environments: tuple[str, ...]
    """Those that shrinking may move to."""
    version: int
    ops: tuple[tuple[str, str], ...]
    workgroup: Dims | None

    def blank_chain(self, scope: Scope) -> "Chain":
        ops = [DESCRIPTIONS[key] for key in self.ops]
        return Chain(scope, self.environment, ops, _ANY_SIZE, self.workgroup)


@dataclass(frozen=True)
class Case:
    text: str
    environment: str
    ops: tuple[str, ...]
    """In order, without constants."""
    elements: tuple[str, ...]
    recipe: Recipe = field(compare=False, repr=False)


class Chain:
    def __init__(
        self,
        scope: Scope,
        environment: str,
        ops: Sequence[Description] = (),
        max_ops: int = 1,
        workgroup: Dims | None = None,
    ) -> None:
        self.draft = Draft(scope, environment, ops, max_ops, workgroup)
        self.steps: list[Step] = []
        self.choices: list[list[Choice]] = []
        self.results: list[Operand] = []
        self._inner: list[list[tuple[str, tuple[str, str], Type]]] = []

    def add(self, op: Description, type: Type, chooser: Chooser, *, chained: bool) -> None:
        """Append the op, or raise `Unfit` and leave the chain as it was."""
        b = self.draft
        if not op.takes(b, type) or (chained and op.starts):
            raise Unfit
        b.chooser, chooser.made, b.inner, mark = chooser, [], [], b.mark()
        b.begin(op.name)
        try:
            before = self.results[-1] if chained else None
            x = b.argument(type) if op.starts else b.first_operand(type, before)
            result = op.on(b, x)
            if self.steps and b.size > b.max_ops:
                raise Unfit
        except Unfit:
            b.undo(mark)
            raise
        b.before = op, x
        self.results.append(result)
        self._inner.append(b.inner)
        self.choices.append(chooser.made)
        self.steps.append(Step(op.key, type, chained, tuple(c[:2] for c in chooser.made)))

    def within(self, number: int) -> Iterator[Step]:
        """The ops in a step's regions and operands, each as a step of its own."""
        for place, key, type in self._inner[number]:
            own = (answer for answer in self.steps[number].answers if answer[0].startswith(place))
            answers = tuple((label.removeprefix(place), value) for label, value in own)
            yield Step(key, type, False, answers)

    def replay(self, step: Step) -> None:
        chained = step.chained and bool(self.results)
        type = self.results[-1].type if chained else step.type
        own = DESCRIPTIONS[step.key]
        op = next((op for op in (own, *roles(own.name)) if op.accepts(type)), own)
        self.add(op, type, Replay(step.answers), chained=chained)

    def program(self) -> Listing:
        b = self.draft
        b.chooser, mark = Replay(), b.mark()
        try:
            return b.finish(returned(b, self.results[-1]))
        finally:
            b.undo(mark)

    def case(self, environments: tuple[str, ...]) -> Case:
        program, b = self.program(), self.draft
        ops = tuple(op for op in program.ops if not is_constant(op))
        keys = tuple(dict.fromkeys(op.key for op in b.ops))
        steps, version = tuple(self.steps), b.scope.version
        recipe = Recipe(steps, b.environment, environments, version, keys, b.workgroup)
        elements = tuple(dict.fromkeys(type.element for type in program.types))
        return Case(program.text, b.environment, ops, elements, recipe)
