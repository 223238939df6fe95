"""Other flags, predicates, offsets and maps for an op, and other ops in its place."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, islice, permutations
from typing import Any

from strategies.choices import Unfit
from verify.campaign.variation.subject import Subject
from verify.campaign.variation.types import is_list, retyped
from verify.dialects.vector.kinds import Kind
from verify.ir.affine import AffineMap, Binary, Expression, IntegerSet
from verify.ir.editing import edited
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Function, Operation, Value
from verify.ir.text.attr_kinds import Count, Flags, Integers, Keyword, Switch
from verify.ir.text.syntax import Attr
from verify.ir.types import DYNAMIC, Shaped, Type

_DIVISIONS = ("floordiv", "ceildiv", "mod")
_KINDS = ("add", "mul", "and", "or", "xor", "minsi", "maxui", "minimumf", "maxnumf")
_SIBLINGS_TRIED = 12
_ORDERS_TRIED = 24


def _is_variable(attr: Attr, value: object) -> bool:
    """Other kinds of switch promise what no model holds the source to."""
    if isinstance(attr, Integers):
        return is_list(value)
    is_truths = isinstance(value, tuple) and bool(value) and isinstance(value[0], bool)
    is_affine = isinstance(value, AffineMap | IntegerSet)
    is_listed = isinstance(attr, Kind) or (isinstance(attr, Flags | Keyword) and bool(attr.cases))
    return is_truths or is_affine or is_listed or isinstance(attr, Count) or type(attr) is Switch


def _near(subject: Subject, number: int) -> int:
    others = (0, 1, 2, 3, number + 1, number + 1, number - 1, number - 1, 2 * number)
    return subject.among(other for other in others if other != number and other >= -1)


def _other_value(subject: Subject, attr: Attr, value: Any) -> object:
    if isinstance(attr, Flags):
        return value ^ {subject.among(attr.cases)}
    if isinstance(attr, Keyword):
        return subject.among(case for case in attr.cases if case != value)
    if isinstance(attr, Kind):
        return subject.among(_KINDS)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return _near(subject, value)
    if isinstance(value, AffineMap):
        return replace(value, results=_other_list(subject, attr, value.results))
    if isinstance(value, IntegerSet):
        place = subject.among(range(len(value.constraints)))
        rules = list(value.constraints)
        rules[place] = rules[place]._replace(expression=_other_term(subject, rules[place][0]))
        return replace(value, constraints=tuple(rules))
    return _other_list(subject, attr, value)


def _other_list(subject: Subject, attr: Attr, old: tuple[Any, ...]) -> tuple[Any, ...]:
    """With two entries exchanged, or with one changed."""
    new, places = list(old), [place for place, entry in enumerate(old) if entry != DYNAMIC]
    a, b = subject.among(places), subject.among(places)
    if old[a] != old[b] and subject.drawing.one_in(2):
        new[a], new[b] = old[b], old[a]
    elif isinstance(old[a], int):
        new[a] = _other_value(subject, attr, old[a])
    else:
        new[a] = _other_term(subject, old[a])
    return tuple(new)


def _other_term(subject: Subject, term: Expression) -> Expression:
    """A divisor stays positive."""
    if isinstance(term, int):
        return _near(subject, term)
    small = subject.among((1, 2, 3, 4, 8))
    if not isinstance(term, Binary):
        return Binary(subject.among(("+", "+", "*", *_DIVISIONS)), term, small)
    if subject.drawing.one_in(2):
        return replace(term, left=_other_term(subject, term.left))
    if term.operator in _DIVISIONS:
        return Binary(subject.among(_DIVISIONS), term.left, small)
    return replace(term, right=_other_term(subject, term.right))


def other_attribute(subject: Subject) -> Function:
    """If the op's result must then have another type, so do the later values of its type."""
    function, stock = subject.function, subject.stock
    op, attr = subject.among(
        (op, attr)
        for op in function.walk()
        for attr in stock.table.ops[op.name].attributes
        if attr.since <= stock.version and _is_variable(attr, op[attr.name])
    )
    value = _other_value(subject, attr, op[attr.name])
    new = replace(op, attributes={**op.attributes, attr.name: value})
    if subject.is_well_typed(new) or len(op.results) != 1:
        return edited(function, {op: [new]})
    guesses = (replace(new, results=(Value(type),)) for type in _result_types(subject, new))
    type = subject.first_well_typed(guesses).type
    later = dropwhile(lambda value: value is not op.results[0], function.values())
    function = edited(function, {op: [new]})
    return retyped(function, later, lambda old: type if old == op.type else old)


def _result_types(subject: Subject, op: Operation) -> Iterator[Type]:
    """Those that the op might now have."""
    if infer := subject.stock.table.ops[op.name].infer:
        with suppress(IllTyped, Unsupported):
            yield from infer(op)
    if isinstance(old := op.type, Shaped):
        for shape in islice(permutations(old.shape), _ORDERS_TRIED):
            yield replace(old, shape=shape)
        for axis, size in enumerate(old.shape):
            for other in (*range(1, 5), size - 1, size + 1, 2 * size) if size > 1 else (2, 3):
                yield replace(old, shape=(*old.shape[:axis], other, *old.shape[axis + 1 :]))
        if layout := getattr(old, "layout", None):
            for offset in (*range(9), *(layout.offset + step for step in layout.strides)):
                yield replace(old, layout=replace(layout, offset=offset, map=None))


def sibling(subject: Subject) -> Function:
    """Another op of the dialect takes the same operands, and the attributes that it knows."""
    function, stock = subject.function, subject.stock
    op = subject.among(x for x in function.walk() if x.operands and x.results and not x.regions)
    prefix = op.name.rpartition(".")[0]
    names = [name for name in sorted(stock.ops) if name.rpartition(".")[0] == prefix]
    own = stock.table.ops[op.name]
    entries = (stock.table.ops[name] for name in names if name != op.name)
    alike = [x for x in entries if (x.operands, x.results) == (own.operands, own.results)]
    wanted = [entry for entry in alike if entry.name in stock.wanted]
    for entry in [*wanted, *subject.in_turn(alike)[:_SIBLINGS_TRIED]]:
        kept = (a.name for a in entry.attributes if own.attribute_named.get(a.name) == a)
        with suppress(IllTyped):
            attributes = entry.with_defaults({name: op[name] for name in kept})
            new = Operation(entry.name, op.operands, op.results, attributes, traits=entry.traits)
            if subject.is_well_typed(new):
                return edited(function, {op: [new]})
    raise Unfit
