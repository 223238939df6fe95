"""Chains of ops on one value."""

from collections.abc import Sequence
from dataclasses import dataclass

from strategies.choices import Chooser, Simplest, Unfit
from strategies.draft import Draft, is_constant
from strategies.listing import Listing, Operand
from strategies.ops.bodies import returned
from strategies.ops.description import Description
from strategies.scope import Scope
from strategies.types import Dims, Type


@dataclass(frozen=True)
class Case:
    text: str
    environment: str
    ops: tuple[str, ...]
    """In order, without constants."""
    elements: tuple[str, ...]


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
        self.steps: list[Type] = []
        """Of the operand that the chain enters each op through."""
        self.results: list[Operand] = []

    def add(self, op: Description, type: Type, chooser: Chooser, *, chained: bool) -> None:
        """Append the op, or raise `Unfit` and leave the chain as it was."""
        b = self.draft
        if not op.takes(b, type) or (chained and op.starts):
            raise Unfit
        b.chooser, mark = chooser, b.mark()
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
        self.steps.append(type)

    def program(self) -> Listing:
        b = self.draft
        b.chooser, mark = Simplest(), b.mark()
        try:
            return b.finish(returned(b, self.results[-1]))
        finally:
            b.undo(mark)

    def case(self) -> Case:
        program, b = self.program(), self.draft
        ops = tuple(op for op in program.ops if not is_constant(op))
        elements = tuple(dict.fromkeys(type.element for type in program.types))
        return Case(program.text, b.environment, ops, elements)
