"""Scalar rules, written once on terms and lifted to lanes, vectors and tensors.

A rule takes the machine and its operands, a `Term` for an integer and a `Float` for a float. It
gives a result, or a tuple of them. Poison in any operand makes every result poison.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.types import INDEX, FloatType, TensorType, Type, element_of
from verify.records import frozen
from verify.semantics.carriers import flatten, unflatten
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.licences import ROUNDING_FLAGS
from verify.semantics.machine import Machine
from verify.semantics.tensors import Elements, Index, Tensor, is_listed, probe
from verify.terms.floats import Float, carried
from verify.terms.term import FALSE, Term, any_of, concat, walk

Rule = Callable[..., Any]
UNEQUAL_SIZES = "tensors of different sizes"
_NO_FLAGS: frozenset[str] = frozenset()


class Poisoned(NamedTuple):
    condition: Term
    value: Any


@frozen
class Heeding:
    """A rule that gives one fast-math flag a meaning of its own."""

    flag: str
    rule: Rule

    def __call__(self, m: Machine, *operands: Any) -> Any:
        return self.rule(m, *operands)


def poison_if(condition: Term, value: Term | Float | Poisoned) -> Poisoned:
    if isinstance(value, Poisoned):
        return Poisoned(condition | value.condition, value.value)
    return Poisoned(condition, value)


def apply(
    m: Machine, rule: Rule, lanes: Sequence[Lane], types: Sequence[Type], results: Sequence[Type]
) -> list[Lane]:
    """One rule on one lane of each operand, under the op's fast-math flags. Types are scalar."""
    if m.setup.narrow_index and INDEX in (*types, *results):
        return _at_both_widths(m, rule, lanes, types, results)
    flags: frozenset[str] = m.op.attributes.get("fastmath", _NO_FLAGS)
    if flags and isinstance(rule, Heeding):
        flags -= {rule.flag}
    m.budget.spend(len(lanes))
    m.operands = tuple(lanes)
    operands: list[Any] = []
    inherited = broken = FALSE
    for lane, type in zip(lanes, types, strict=True):
        bits = m.use(lane).bits if lane.undefined else lane.bits
        operands.append(Float(bits, m.format(type)) if isinstance(type, FloatType) else bits)
        if lane.poison is not FALSE:
            inherited |= lane.poison
    if flags:
        broken = any_of(_breaks(flags, x) for x in operands if isinstance(x, Float))
        operands = [_either_zero(m, flags, x) if isinstance(x, Float) else x for x in operands]
    outcome = rule(m, *operands)
    lifted = []
    for value, result in zip(outcome if len(results) > 1 else (outcome,), results, strict=True):
        condition = broken
        if isinstance(value, Poisoned):
            condition = value.condition if broken is FALSE else broken | value.condition
            value = value.value
        if isinstance(value, Float):
            if flags & ROUNDING_FLAGS and _rounds(value, operands):
                m.licences.grant(value.value, flags & ROUNDING_FLAGS)
                m.licences.doubt(partial(_is_extreme, (*operands, value)), value.value)
            value = m.licences.result(
                value, m.rival.licences if m.rival else None, m.choices.guesses
            )
            if flags:
                condition |= _breaks(flags, value)
                value = _either_zero(m, flags, value)
            value = m.settle(value, result)
        lane = Lane(value, inherited)
        lifted.append(lane if condition is FALSE else m.poison_if(condition, lane))
    return lifted


def _at_both_widths(
    m: Machine, rule: Rule, lanes: Sequence[Lane], types: Sequence[Type], results: Sequence[Type]
) -> list[Lane]:
    """`apply`, with poison where the narrow index gives another value, or another low half."""
    setup, width = m.setup, m.setup.narrow_index
    assert width
    used = [m.use(lane) for lane in lanes]
    halves = [
        Lane(lane.bits.zext(width), lane.poison) if type == INDEX else lane
        for lane, type in zip(used, types, strict=True)
    ]
    m.setup = replace(setup, narrow_index=None)
    wide = apply(m, rule, used, types, results)
    m.setup = replace(m.setup, index_width=width)
    narrow = apply(m, rule, halves, types, results)
    m.setup = setup
    return [_unless_it_differs(*each) for each in zip(wide, narrow, strict=True)]


def _unless_it_differs(wide: Lane, narrow: Lane) -> Lane:
    """Its low half is then the very term of the narrow run, which saves a solver much work."""
    bits, width = wide.bits, narrow.bits.width
    differs = bits.zext(width).ne(narrow.bits)
    if differs is not FALSE and bits.width > width:
        bits = concat(bits.extract(width, bits.width - width), narrow.bits)
    return Lane(bits if bits.width > width else narrow.bits, wide.poison | differs)


def combine(m: Machine, rule: Rule, type: Type, *lanes: Lane) -> Lane:
    """`apply`, where the operands and the one result have the same type."""
    return apply(m, rule, lanes, [type] * len(lanes), [type])[0]


def _breaks(flags: frozenset[str], value: Float) -> Term:
    nan = value.is_nan if "nnan" in flags else FALSE
    return nan | value.is_infinite if "ninf" in flags else nan


def _either_zero(m: Machine, flags: frozenset[str], value: Float) -> Float:
    if "nsz" in flags:
        return (-value).where(value.is_zero & m.choose("nsz", 1, value.value), value)
    return value


def _rounds(value: Float, operands: Sequence[Any]) -> bool:
    """Whether it is more than a selection among operands and constants, as a maximum is."""
    given = {x.value for x in operands if isinstance(x, Float)}
    if value.value.value is not None:
        return value.computed
    parts = walk([value.value], lambda term: () if term in given else carried(term, value.type))
    return any(term.args and term not in given and not carried(term, value.type) for term in parts)


def _is_extreme(values: Sequence[Any]) -> Term:
    """Whether another order of operations might overflow or underflow."""

    def is_moderate(value: Float) -> Term:
        limit = max(2.0**2 ** (value.type.width - value.type.fraction - 5), 16.0)
        return value.is_zero | abs(value).ge(1 / limit) & abs(value).le(limit)

    return any_of(~is_moderate(value) for value in values if isinstance(value, Float))


def lanewise(m: Machine, each: Callable[[Sequence[Lane]], Sequence[Lane]], *operands: Any) -> Any:
    """Lift a function of one lane per operand over the current op. A scalar is used just once."""
    op = m.op
    tensors = [x.type for x in (*op.operands, op.results[0]) if isinstance(x.type, TensorType)]
    tensor = tensors[0] if tensors else None
    if tensor and not is_listed(tensor):
        return _lanewise_lazily(m, each, operands)
    if tensor:
        operands = tuple(map(flatten, operands, op.operand_types))
    results = _zip_lanes(m, each, operands) or [()] * len(op.results)
    if tensor:
        return [unflatten(m, r, [v.type])[0] for r, v in zip(results, op.results, strict=True)]
    return results


def _zip_lanes(
    m: Machine, each: Callable[[Sequence[Lane]], Sequence[Lane]], operands: Sequence[Lanes]
) -> list[Lanes]:
    for lanes in operands:
        if not isinstance(lanes, tuple):
            raise Unsupported("a choice between pointers")
    count = max(map(len, operands)) if all(operands) else 0
    columns = [
        lanes
        if len(lanes) == count
        else [x for x in map(m.use, lanes) for _ in range(count // len(lanes))]
        for lanes in operands
    ]
    return list(zip(*map(each, zip(*columns, strict=True)), strict=True))


def _lanewise_lazily(
    m: Machine, each: Callable[[Sequence[Lane]], Sequence[Lane]], operands: Sequence[Any]
) -> list[Tensor]:
    op = m.op
    operands = [x if isinstance(x, Tensor) else tuple(map(m.use, x)) for x in operands]
    first, *others = [operand for operand in operands if isinstance(operand, Tensor)]
    for other in others:
        pairs = zip(first.sizes, other.sizes, strict=True)
        m.undefined_if(any_of(a.ne(b) for a, b in pairs), UNEQUAL_SIZES)

    def compute(index: Index) -> tuple[list[Lanes], bool]:
        """The element of each result, and whether anything was chosen."""
        elements = [x.at(index) if isinstance(x, Tensor) else x for x in operands]
        outer, m.op = m.op, op
        events, chosen = len(m.record.undefined_behaviour), m.choices.count
        results = _zip_lanes(m, each, elements)
        if len(m.record.undefined_behaviour) > events:
            # It would have to be ruled out for every element.
            raise Unsupported(f"{op.name} on a large or dynamic tensor")
        m.op = outer
        return results, m.choices.count > chosen

    _, chooses = compute(probe(m, len(first.sizes)))

    def result(number: int) -> Tensor:
        def at(index: Index) -> Lanes:
            return compute(index)[0][number]

        return Tensor.of(first.sizes, Elements(m, at).at if chooses else at)

    return [result(number) for number in range(len(op.results))]


def elementwise(m: Machine, rule: Rule, *operands: Any) -> Any:
    """The meaning of an op that applies one rule to each lane."""
    types = [element_of(element_of(operand.type)) for operand in m.op.operands]
    results = [element_of(element_of(result.type)) for result in m.op.results]
    return lanewise(m, lambda lanes: apply(m, rule, lanes, types, results), *operands)
