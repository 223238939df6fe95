"""A program as a round handles it, whether it was generated or varied."""

from typing import NamedTuple

from strategies.draft import is_constant
from strategies.generation import Case
from verify.campaign.seen import digest
from verify.ir.types import element_of
from verify.rewriters.program import Program

Route = tuple[str, ...]
"""Passes to try in turn, until some change the program."""


class Specimen(NamedTuple):
    text: str
    ops: tuple[str, ...]
    """In order, without constants and the ops that only end a region."""
    elements: tuple[str, ...]
    hash: int = 0
    """Of the text."""
    program: Program | None = None
    """If the text has been read already."""
    route: Route = ()
    wish: str = ""
    """The passes that it was made for, or their kind."""
    parent: int = 0
    """The hash of the entry that it is a variant of."""
    is_aimed: bool = False
    is_varied: bool = False

    @staticmethod
    def generated(case: Case) -> "Specimen":
        return Specimen(case.text, case.ops, case.elements, digest(case.text))

    @staticmethod
    def varied(variant: tuple[str, Program]) -> "Specimen":
        text, program = variant
        values = program.placed.function.values()
        elements = tuple(dict.fromkeys(str(element_of(value.type)) for value in values))
        return Specimen(text, ops_of(program), elements, digest(text), program, is_varied=True)


def ops_of(program: Program) -> tuple[str, ...]:
    ops = (op for op in program.placed.function.walk() if op.successors or not op.is_terminator)
    return tuple(op.name for op in ops if not is_constant(op.name))
