"""Chains of ops on one value: drawn from bytes, or rebuilt from their steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from strategies.choices import Chooser, FromBytes, Replay, Unfit, scaled
from strategies.draft import Draft, Listing, Operand
from strategies.ops.catalogue import CONSTANTS, DESCRIPTIONS, roles
from strategies.ops.description import Description
from strategies.scope import Scope
from strategies.types import Type

RECORD_SIZE = 20
"""Two bytes name an op, one links it to the op before, and the rest answer its choices.

With a fixed size, deleting one op leaves the others' bytes in place.
"""
_ATTEMPTS = 4
_TWIN = 236


class Step(NamedTuple):
    key: tuple[str, str]
    type: Type
    """Of the operand that the chain enters through."""
    chained: bool
    """That operand is the step before's result, not a new value."""
    answers: tuple[tuple[str, Any], ...]


class Recipe(NamedTuple):
    steps: tuple[Step, ...]
    target: str
    targets: tuple[str, ...]
    """Those that shrinking may move to."""
    version: int


@dataclass(frozen=True)
class Case:
    text: str
    target: str
    ops: tuple[str, ...]
    """In order, without constants."""
    elements: tuple[str, ...]
    recipe: Recipe = field(compare=False, repr=False)


class Chain:
    def __init__(self, scope: Scope, target: str) -> None:
        self.builder = Draft(scope, target)
        self.steps: list[Step] = []
        self.choosers: list[Chooser] = []
        self.results: list[Operand] = []

    def add(self, op: Description, type: Type, chooser: Chooser, *, chained: bool) -> None:
        """Append the op, or raise `Unfit` and leave the chain as it was."""
        b = self.builder
        fits = op.accepts(type) and op.exists_on(b.target) and not (chained and op.starts)
        if not fits or (op.spirv and not b.scope.admits(type, b.target, spirv=True)):
            raise Unfit
        lines, values = len(b.lines), len(b.values)
        b.begin(op.name, chooser)
        try:
            before = self.results[-1] if chained else None
            result = op.build(b, b.argument(type) if op.starts else b.first_operand(type, before))
        except Unfit:
            del b.lines[lines:], b.values[values:]
            raise
        b.spare = self.results[-1] if self.results and not chained else None
        self.results.append(result)
        self.choosers.append(chooser)
        self.steps.append(Step(op.key, type, chained, tuple(c[:2] for c in chooser.made)))

    def replay(self, step: Step) -> None:
        chained = step.chained and bool(self.results)
        type = self.results[-1].type if chained else step.type
        own = DESCRIPTIONS[step.key]
        op = next((op for op in (own, *roles(own.name)) if op.accepts(type)), own)
        self.add(op, type, Replay(step.answers), chained=chained)

    def program(self) -> Listing:
        return self.builder.finish(self.results[-1])

    def case(self, targets: tuple[str, ...]) -> Case:
        program, b = self.program(), self.builder
        ops = tuple(op for op in program.ops if op not in CONSTANTS)
        recipe = Recipe(tuple(self.steps), b.target, targets, b.scope.version)
        elements = tuple(dict.fromkeys(type.element for type in program.types))
        return Case(program.text, b.target, ops, elements, recipe)


def unlinked(record: bytes) -> bytes:
    """The same op on an argument: the ops before it go, but the type that they led to stays."""
    return record[:2] + bytes(1) + record[3:]


def _extend(chain: Chain, ops: Sequence[Description], start: bytes, record: bytes) -> None:
    """Add the op that the record names, or else the next one that fits."""
    b, link = chain.builder, record[2]
    if link >= _TWIN and len(chain.steps) == 1 and not chain.steps[0].chained:
        # The same op on other operands: folders look for a like producer on both sides.
        chain.replay(chain.steps[0])
        return
    if chain.results:
        type = chain.results[-1].type
        takers = {op for op in set(ops) if not op.starts and op.accepts(type)}
    else:
        takers = {op for op in set(ops) if op.exists_on(b.target)}
    first, attempts = (record[0] << 8 | record[1]) * len(ops) >> 16, 0
    for turn in range(_ATTEMPTS * len(ops) if takers else 0):
        op = ops[(first + turn) % len(ops)]
        if op not in takers:
            continue
        if not chain.results:
            elements, shapes = b.scope.types(op.accepts, b.target, spirv=op.spirv)
            if not elements:
                continue
            element = scaled(elements, start[0] + 97 * attempts & 255)
            type = scaled(shapes[element], start[1] + 59 * attempts & 255).of(element)
        chained = bool(chain.results) and link > 0
        try:
            return chain.add(op, type, FromBytes(record[3:], 3 * attempts), chained=chained)
        except Unfit:
            attempts += 1
            if attempts == _ATTEMPTS:
                return


def draw_chain(
    scope: Scope,
    target: str,
    ops: Sequence[Description],
    start: bytes,
    records: Sequence[bytes],
    max_ops: int,
) -> Chain | None:
    """An op for each record that has one to fit. The two bytes of `start` choose the first type."""
    chain = Chain(scope, target)
    for record in records:
        was_empty = not chain.steps
        _extend(chain, ops, start, record)
        if was_empty and chain.steps:
            first = DESCRIPTIONS[chain.steps[0].key]
            ops = [op for op in ops if op.spirv == first.spirv]
    # Poison operands and the ops around a Variable count too.
    while sum(line.op not in CONSTANTS for line in chain.builder.lines) > max_ops:
        if (
            len(chain.steps) == 1
            or sum(op not in CONSTANTS for op in chain.program().ops) <= max_ops
        ):
            break
        del chain.steps[-1], chain.results[-1]
    return chain if chain.steps else None
