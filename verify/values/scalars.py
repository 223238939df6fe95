"""Scalar rules, written once on terms and lifted to lanes, vectors and tensors.

A rule takes the machine and its operands, a `Term` for an integer and a `Float` for a float. It
gives a result, or a tuple of them. Poison in any operand makes every result poison.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.types import FloatType, TensorType, Type, element_of
from verify.terms.floats import Float
from verify.terms.term import FALSE, Term, any_of, variable
from verify.values.carriers import flatten, unflatten
from verify.values.lanes import Lane, Lanes
from verify.values.machine import Machine
from verify.values.tensors import Index, Tensor, is_listed

Rule = Callable[..., Any]
ROUNDING_FLAGS = frozenset({"reassoc", "contract", "arcp", "afn"})


class Poisoned(NamedTuple):
    condition: Term
    value: Any


def poison_if(condition: Term, value: Term | Float | Poisoned) -> Poisoned:
    if isinstance(value, Poisoned):
        return Poisoned(condition | value.condition, value.value)
    return Poisoned(condition, value)


def apply(
    m: Machine, rule: Rule, lanes: Sequence[Lane], types: Sequence[Type], results: Sequence[Type]
) -> list[Lane]:
    """One rule on one lane of each operand, under the op's fast-math flags. Types are scalar."""
    flags: frozenset[str] = m.op.attributes.get("fastmath", frozenset())
    m.operands = tuple(lanes)
    operands: list[Any] = [
        Float(lane.bits, m.format(type)) if isinstance(type, FloatType) else lane.bits
        for lane, type in zip(map(m.use, lanes), types, strict=True)
    ]
    inherited, broken = any_of(lane.poison for lane in lanes), FALSE
    if flags:
        broken = any_of(_breaks(flags, x) for x in operands if isinstance(x, Float))
        operands = [_loosen(m, flags, x) if isinstance(x, Float) else x for x in operands]
    outcome = rule(m, *operands)
    values = outcome if type(outcome) is tuple else (outcome,)
    lifted = []
    for value, result in zip(values, results, strict=True):
        condition, value = poison_if(broken, value)
        if isinstance(value, Float):
            if flags:
                condition |= _breaks(flags, value)
                if flags & ROUNDING_FLAGS:
                    m.license(value, flags & ROUNDING_FLAGS)
                value = _loosen(m, flags, value)
            value = m.settle(value, result)
        lifted.append(m.poison_if(condition, Lane(value, inherited)))
    return lifted


def combine(m: Machine, rule: Rule, type: Type, *lanes: Lane) -> Lane:
    """`apply`, where the operands and the one result have the same type."""
    return apply(m, rule, lanes, [type] * len(lanes), [type])[0]


def _breaks(flags: frozenset[str], value: Float) -> Term:
    nan = value.is_nan if "nnan" in flags else FALSE
    return nan | value.is_infinite if "ninf" in flags else nan


def _loosen(m: Machine, flags: frozenset[str], value: Float) -> Float:
    if flags & ROUNDING_FLAGS:
        m.doubt_if(~is_moderate(value))
    if "nsz" in flags:
        return (-value).where(value.is_zero & m.choose("nsz", 1, value.value), value)
    return value


def is_moderate(value: Float) -> Term:
    """So far from overflow and underflow that another order of operations only rounds otherwise."""
    return abs(value).ge(1 / 16) & abs(value).le(32.0)


def lanewise(m: Machine, each: Callable[[Sequence[Lane]], Sequence[Lane]], *operands: Any) -> Any:
    """Lift a function of one lane per operand over the current op. A scalar operand is repeated."""
    op = m.op
    tensor = next((t for t in (*op.operand_types, op.type) if isinstance(t, TensorType)), None)
    if tensor and not is_listed(tensor):
        return _lanewise_lazily(m, each, operands)
    if tensor:
        operands = tuple(map(flatten, operands, op.operand_types))
    results = _zip_lanes(each, operands) or [()] * len(op.results)
    if tensor:
        return [unflatten(m, r, [v.type])[0] for r, v in zip(results, op.results, strict=True)]
    return results


def _zip_lanes(
    each: Callable[[Sequence[Lane]], Sequence[Lane]], operands: Sequence[Lanes]
) -> list[Lanes]:
    count = max(map(len, operands)) if all(operands) else 0
    columns = [lanes * count if len(lanes) == 1 else lanes for lanes in operands]
    return list(zip(*map(each, zip(*columns, strict=True)), strict=True))


def _lanewise_lazily(
    m: Machine, each: Callable[[Sequence[Lane]], Sequence[Lane]], operands: Sequence[Any]
) -> list[Tensor]:
    op = m.op
    first, *others = [operand for operand in operands if isinstance(operand, Tensor)]
    for other in others:
        pairs = zip(first.sizes, other.sizes, strict=True)
        m.undefined_if(any_of(a.ne(b) for a, b in pairs), "tensors of different sizes")

    def result(number: int) -> Tensor:
        def at(index: Index) -> Lanes:
            elements = [x.at(index) if isinstance(x, Tensor) else x for x in operands]
            outer, m.op = m.op, op
            before = len(m.undefined_behaviour), _real_choices(m)
            lanes = _zip_lanes(each, elements)[number]
            if before != (len(m.undefined_behaviour), _real_choices(m)):
                raise Unsupported(f"{op.name} on a large or dynamic tensor")
            m.op = outer
            return lanes

        tensor = Tensor.of(first.sizes, at)
        tensor.at(tuple(variable(f"probe{n}", m.index_width) for n in range(len(first.sizes))))
        return tensor

    return [result(number) for number in range(len(op.results))]


def _real_choices(m: Machine) -> int:
    return sum("nan:" not in choice.params[0] for choice in m.choices)


def elementwise(m: Machine, rule: Rule, *operands: Any) -> Any:
    """The meaning of an op that applies one rule to each lane."""
    types = [element_of(element_of(type)) for type in m.op.operand_types]
    results = [element_of(element_of(result.type)) for result in m.op.results]
    return lanewise(m, lambda lanes: apply(m, rule, lanes, types, results), *operands)
