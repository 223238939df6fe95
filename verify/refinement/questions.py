"""Refinement as a list of questions, each with the condition under which the answer is "wrong"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from verify.ir.types import F32, FloatType, IntType, Type
from verify.records import frozen
from verify.refinement.signature import Link
from verify.refinement.watched import Cells, Identity, Liveness
from verify.semantics import carriers
from verify.semantics.lanes import Lane
from verify.semantics.machine import Event, Machine
from verify.semantics.tensors import Index, Tensor
from verify.terms.floats import Float
from verify.terms.term import FALSE, Term, any_of, variable


class Defined(NamedTuple):
    """Is the target free of this undefined behaviour?"""

    wrong: Term
    event: Event


class SameSizes(NamedTuple):
    """Does a tensor result have the source's sizes?"""

    wrong: Term
    result: int


@frozen(eq=False, slots=True)
class SameLane:
    """Is a lane of a result equal to the source's, unless that is poison?

    `source` and `target` are held in the same width. `index` is the element of a tensor that is
    not listed.
    """

    wrong: Term
    result: int
    lane: int
    index: Index
    source: Lane
    target: Lane
    format: FloatType | None


Question = Defined | SameSizes | SameLane


@frozen(eq=False, slots=True)
class Compared:
    """The lanes of one result on both sides, as they were compared."""

    type: Type
    scalars: Sequence[Type]
    source: Sequence[Lane]
    target: Sequence[Lane]
    index: Index = ()
    sizes: tuple[Index, Index] | None = None
    positions: range = range(0)  # Of the target's results that carry it.
    chosen: frozenset[Term] = frozenset()  # What either side chose for the element at `index`.
    excused: Sequence[Term] = ()  # For each lane, where an assumption lets it be anything.
    about: Cells | Liveness | Identity | None = None  # What it is, unless it is a result.

    def matters(self, lane: int) -> Term:
        """Where the target must match a lane."""
        defined = ~self.source[lane].poison
        return defined & ~self.excused[lane] if self.excused else defined


def compare_values(
    left: Machine, right: Machine, value: Any, carrying: list[Any], link: Link
) -> Compared:
    """A result of the source that is no buffer, and the target's results that carry it."""
    if not link.by_index:
        return _compare(left, right, value, carrying, link)
    before = _choices(left, right)
    result = _compare(left, right, value, carrying, link)
    return replace(result, chosen=_choices(left, right) - before)


def _choices(left: Machine, right: Machine) -> frozenset[Term]:
    return frozenset((*left.choices.guesses, *right.choices.guesses, *right.licences.stands_for))


def _compare(
    left: Machine, right: Machine, value: Any, carrying: list[Any], link: Link
) -> Compared:
    scalars, carried_in = link.scalar_types()
    index: Index = ()
    sizes = None
    if link.by_index:
        # All results are read at one index, so an element that two of them show is chosen once.
        axes = range(len(value.sizes))
        index = tuple(variable(f"result.index{axis}", left.setup.index_width) for axis in axes)
        # The target is read first, so that the source can guess its choices.
        theirs = carrying[0].at(tuple(x.zext(right.setup.index_width) for x in index))
        ours = value.at(index)
        sizes = value.sizes, tuple(x.zext(left.setup.index_width) for x in carrying[0].sizes)
    else:
        parts = map(carriers.flatten, carrying, link.carriers)
        theirs = tuple(lane for part in parts for lane in part)
        ours = carriers.flatten(value, link.type)
    if carriers.are_halves(scalars, carried_in):
        theirs, carried_in = carriers.carry(right, theirs, carried_in, scalars), scalars
    positions = range(link.positions.start, link.positions.stop)
    if ours == theirs and scalars == carried_in and not left.setup.widened:
        ours, theirs = tuple(map(left.use, ours)), tuple(map(right.use, theirs))
        return Compared(link.type, scalars, ours, theirs, index, sizes, positions)
    left.budget.spend(len(ours))
    pairs = [
        _in_one_width(left, left.use(a), type, right, right.use(b), carrier)
        for a, type, b, carrier in zip(ours, scalars, theirs, carried_in, strict=True)
    ]
    types, source, target = zip(*pairs, strict=True) if pairs else ((), (), ())
    return Compared(link.type, types, source, target, index, sizes, positions)


def _in_one_width(
    left: Machine, source: Lane, type: Type, right: Machine, target: Lane, carrier: Type
) -> tuple[Type, Lane, Lane]:
    if not isinstance(type, FloatType):
        if target.bits.width != source.bits.width:
            extend = Term.zext if _is_unsigned(carrier, type) else Term.sext
            target = Lane(extend(target.bits, source.bits.width), target.poison)
        return type, source, target
    ours, theirs = Float(source.bits, left.format(type)), Float(target.bits, right.format(carrier))
    if ours.type == theirs.type:
        return ours.type, source, target
    if carrier == type:  # The source holds more precision than the target returns.
        return type, source._replace(bits=ours.convert(type).bits), target
    wide = max(ours.type, theirs.type, F32, key=lambda format: format.width)  # It holds both.
    source = source._replace(bits=ours.convert(wide).bits)
    return wide, source, target._replace(bits=theirs.convert(wide).bits)


def _is_unsigned(*types: Type) -> bool:
    """By the first of them that has a signedness."""
    signs = (type.signedness for type in types if isinstance(type, IntType))
    return next(filter(None, signs), "") == "u"


def questions(target: Machine, results: Sequence[Compared]) -> Iterator[Question]:
    """Those whose answer is not plain from the terms."""
    for event in target.record.undefined_behaviour:
        yield Defined(event.condition, event)
    ended = target.record.followed  # The results of a run that was cut off are noise.
    for number, result in enumerate(results):
        inside = ended
        if result.sizes:
            differ = ended & any_of(a.ne(b) for a, b in zip(*result.sizes, strict=True))
            if differ is not FALSE:
                yield SameSizes(differ, number)
            inside &= Tensor(result.sizes[0], lambda index: ()).contains(result.index)
        lanes = zip(result.scalars, result.source, result.target, strict=True)
        for lane, (type, ours, theirs) in enumerate(lanes):
            if ours == theirs:
                continue
            target.budget.spend()
            format = type if isinstance(type, FloatType) else None
            if format:
                same = Float(ours.bits, format).same(Float(theirs.bits, format))
            else:
                same = ours.bits.eq(theirs.bits)
            leaks = FALSE if theirs.poison is ours.poison else theirs.poison
            wrong = inside & result.matters(lane) & (leaks | ~same)
            if wrong is not FALSE:
                yield SameLane(wrong, number, lane, result.index, ours, theirs, format)
