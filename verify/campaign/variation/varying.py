"""Drawing variants of a program. One that breaks a typing rule is dropped here, before any run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from strategies.choices import Unfit
from strategies.drawing import Drawing
from strategies.environments import target_env
from strategies.generation import seeded
from verify.campaign.variation import attributes, constants, operands, splices, types
from verify.campaign.variation.subject import Stock, Subject
from verify.decide.guard import guarded
from verify.ir.cutting import cut_out
from verify.ir.editing import renewed, without_dead_ops, without_unused_arguments
from verify.ir.errors import ReadError, Unspellable
from verify.ir.program import Function, Placed
from verify.rewriters.program import Program
from verify.semantics.unmodelled import unmodelled

Change = Callable[[Subject], Function]

CHANGES: dict[Change, int] = {
    splices.extended: 7,
    splices.spliced: 2,
    splices.doubled: 1,
    attributes.other_attribute: 6,
    attributes.sibling: 3,
    constants.other_constant: 5,
    types.other_element: 3,
    types.other_size: 4,
    types.other_shape: 1,
    types.other_layout: 1,
    operands.swapped: 3,
    operands.reused: 3,
    operands.made_constant: 3,
    operands.made_argument: 1,
    operands.bypassed: 1,
    operands.other_results: 1,
}
"""Each with its share of the draws."""

_RACE_FREE = (splices.extended, types.other_float, operands.other_results)
_SHARES = [change for change, share in CHANGES.items() for _ in range(share)]
_STEPS = (1, 1, 1, 2, 2, 3)
_ATTEMPTS = 8
_GROWS_TO = 12  # Ops, or as many more as a larger program had.
_GROWTH = 4


class Variant(NamedTuple):
    text: str
    program: Program


class Parent(NamedTuple):
    program: Program
    stock: Stock
    variants: int


def vary(parents: Sequence[Parent], seed: int) -> Iterator[list[Variant]]:
    """Up to so many distinct variants of each, which depend on the arguments alone."""
    found: dict[str, Variant] = {}

    def draw_all(drawing: Drawing) -> None:
        drawing.restart()
        own = ""
        with suppress(Unfit):  # The tool's version may have no spelling for the parent.
            own = _text(parent.program, parent.program.placed.function, parent.stock)
        for _ in range(2 * parent.variants):
            with suppress(Unfit):
                function = _changed(parent, drawing)
                text = _text(parent.program, function, parent.stock)
                if text != own and text not in found:
                    found[text] = _read_back(text, parent.stock)
            if len(found) == parent.variants:
                break

    draw = seeded(draw_all, seed)
    for parent in parents:
        found.clear()
        with suppress(Unfit):
            guarded(draw) if parent.variants else None
        yield list(found.values())


def _size(function: Function) -> int:
    return sum(bool(op.operands) and not op.is_terminator for op in function.walk())


def _changed(parent: Parent, drawing: Drawing) -> Function:
    placed = parent.program.placed
    function, environment = placed.function, placed.target_env or target_env(None)
    most = max(_GROWS_TO, _size(function) + _GROWTH * (_size(function) > _GROWS_TO))
    for _ in range(drawing.among(_STEPS)):
        subject = Subject(function, environment, parent.stock, drawing)
        function = next(_attempts(subject, placed, most), function)
    if function is placed.function:
        raise Unfit
    return without_unused_arguments(function)


def _attempts(subject: Subject, placed: Placed, most: int) -> Iterator[Function]:
    changes = _RACE_FREE if splices.is_unordered(subject.function) else _SHARES
    for _ in range(_ATTEMPTS):
        with suppress(Unfit):
            function = subject.among(changes)(subject)
            function = without_dead_ops(Placed(function, placed.modules))
            if 0 < _size(function) <= most and all(map(subject.is_well_typed, function.walk())):
                yield function


def _text(program: Program, function: Function, stock: Stock) -> str:
    try:
        return Program(cut_out(program.placed, renewed(function)), stock.table).text(stock.version)
    except Unspellable:
        raise Unfit from None


def _read_back(text: str, stock: Stock) -> Variant:
    """The reader also holds it to the rules that look beyond one op."""
    try:
        program = Program.read(text, stock.table)
    except ReadError:
        raise Unfit from None
    if program.error or unmodelled(program.placed):
        raise Unfit
    return Variant(text, program)
