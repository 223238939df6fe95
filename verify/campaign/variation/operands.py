"""Other ways to connect the ops of a function."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from strategies.choices import Unfit
from verify.campaign.variation.constants import constant_op
from verify.campaign.variation.subject import Subject
from verify.ir.editing import edited
from verify.ir.program import Function, Operation, Value
from verify.ir.types import INDEX, IntType, MemRefType, Type


class Use(NamedTuple):
    """One operand of an op, and the values in reach there."""

    op: Operation
    number: int
    visible: tuple[Value, ...]

    @property
    def value(self) -> Value:
        return self.op.operands[self.number]

    def taking(self, value: Value) -> Operation:
        operands = list(self.op.operands)
        operands[self.number] = value
        return replace(self.op, operands=tuple(operands))


def uses(subject: Subject) -> Iterator[Use]:
    """But for the dimensions and symbols of affine ops, which not every index may be."""
    for op, visible in subject.sites:
        for number, operand in enumerate(op.operands):
            if not (op.dialect == "affine" and operand.type == INDEX and op.regions + op.results):
                yield Use(op, number, visible)


def new_argument(function: Function, type: Type) -> Value:
    """A kernel takes only buffers and scalars."""
    is_kernel = function.kind == "gpu.func"
    if "arg_attrs" in function.attributes or (
        is_kernel and not isinstance(type, MemRefType | IntType)
    ):
        raise Unfit
    return Value(type)


def _with(subject: Subject, use: Use, value: Value, before: Sequence[Operation] = ()) -> Function:
    return edited(subject.function, {use.op: [*before, use.taking(value)]})


def swapped(subject: Subject) -> Function:
    op, a, b = subject.among(
        (op, a, b)
        for op in subject.function.walk()
        for (a, x), (b, y) in combinations(enumerate(op.operands[:8]), 2)
        if x.type == y.type and x is not y and not op.is_return
    )
    operands = list(op.operands)
    operands[a], operands[b] = operands[b], operands[a]
    return edited(subject.function, {op: [replace(op, operands=tuple(operands))]})


def _rivals(use: Use) -> list[Value]:
    return [x for x in use.visible if x.type == use.value.type and x is not use.value]


def reused(subject: Subject) -> Function:
    use = subject.among(x for x in uses(subject) if not x.op.is_return and _rivals(x))
    return _with(subject, use, subject.among(_rivals(use)))


def made_constant(subject: Subject) -> Function:
    use = subject.among(use for use in uses(subject) if not use.op.is_return)
    constant = constant_op(subject, use.value.type, use.op)
    return _with(subject, use, constant.results[0], [constant])


def made_argument(subject: Subject) -> Function:
    function = subject.function
    use = subject.among(use for use in uses(subject) if not use.op.is_return)
    value = new_argument(function, use.value.type)
    return edited(function, {use.op: [use.taking(value)]}, arguments=[*function.arguments, value])


def bypassed(subject: Subject) -> Function:
    """An op goes, and an operand of the same type stands for its result."""
    op, operand = subject.among(
        (op, operand)
        for op in subject.function.walk()
        for operand in op.operands
        if len(op.results) == 1 and operand.type == op.type
    )
    return edited(subject.function, {op: []}, {op.results[0]: operand})


def only_return(subject: Subject) -> tuple[Operation, tuple[Value, ...]]:
    """With the values in reach there, if the function is free to return others."""
    returns = [site for site in subject.sites if site.op.is_return]
    if [op.name for op, _ in returns] != ["func.return"]:
        raise Unfit
    return returns[0]


def other_results(subject: Subject) -> Function:
    """A value gains a user, or one result of an op loses its only one."""
    op, visible = only_return(subject)
    made = (x for x in visible if x not in subject.function.arguments and x not in op.operands)
    value = subject.among(x for x in made if not isinstance(x.type, MemRefType))
    kept = op.operands[:2] if subject.drawing.one_in(2) else ()
    return edited(subject.function, {op: [replace(op, operands=(*kept, value))]})
