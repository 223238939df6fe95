"""Whether a proof at one arbitrary index of a tensor holds for all of its elements at once.

Such a proof lets the source choose anew for each index. That is right for a choice that belongs to
one element. A choice that several elements share must serve them all.
"""

from collections.abc import Iterator

from verify.ir.program import Operation
from verify.ir.traits import Trait
from verify.ir.types import FloatType, TensorType
from verify.refinement.questions import Compared
from verify.refinement.runs import Runs
from verify.semantics.interpreter import Run
from verify.terms.floats import plain
from verify.terms.term import Term, variables


def may_share_a_choice(runs: Runs) -> bool:
    """Whether elements that may differ could owe their proof to one choice of the source."""
    indexed = [result for result in runs.results if result.index]
    if not indexed:
        return False
    per_element = {choice for result in indexed for choice in result.chosen}
    ours = {x for result in indexed for x in variables(*_compared(result, source=True))}
    if not per_element.isdisjoint(ours) and _spreads_elements(runs.source):
        return True
    open_choices = runs.source.machine.choices.guesses
    if not any(x in open_choices for x in ours - per_element):
        return False
    theirs = {x for result in indexed for x in variables(*_compared(result, source=False))}
    arguments = {lane.bits for argument in runs.arguments for lane in argument.lanes}
    same_at_every_index = {
        *arguments,
        *open_choices,
        *runs.target.machine.choices.guesses,
    } - per_element
    return not ours | theirs <= same_at_every_index


def chooses_where_it_reads(runs: Runs) -> bool:
    """Whether an open choice of the source is in the index of an input that was read.

    That element is one variable wherever the choice puts it, as if all the elements were equal.
    """
    open_choices = runs.source.machine.choices.guesses
    if not open_choices:
        return False
    places = [x for argument in runs.arguments for index in argument.reads for x in index]
    for buffer in runs.buffers:
        cells = buffer.allocation.initial.read if buffer.allocation.initial else ()
        places += [cell.base for cell in cells if cell.base is not None]
    return any(x in open_choices for x in variables(*places))


def _compared(result: Compared, *, source: bool) -> Iterator[Term]:
    for type, lane in zip(result.scalars, result.source if source else result.target, strict=True):
        yield plain(lane.bits, type) if isinstance(type, FloatType) else lane.bits
        yield lane.poison


def _spreads_elements(run: Run) -> bool:
    ops = (op for each in (run, *run.calls) for op in each.function.walk())
    return any(_may_spread(op) for op in ops)


def _may_spread(op: Operation) -> bool:
    """Whether it may put one element of a tensor in several places."""
    sides = (op.results,) if op.regions else (op.operands, op.results)  # A region may read any.
    on_tensors = all(any(isinstance(x.type, TensorType) for x in side) for side in sides)
    return on_tensors and not op.callee and Trait.KEEPS_ELEMENTS_APART not in op.traits
