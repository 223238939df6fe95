"""Constants and `select`, which compute nothing."""

from collections.abc import Sequence
from typing import Any

from verify.dialects.arith.forms import new_dialect
from verify.dialects.forms import (
    is_signless,
    require_same,
)
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import DenseElements
from verify.ir.text.syntax import Form, Spelling
from verify.ir.traits import KEEPS_ELEMENTS_APART
from verify.ir.types import I1, IntType, with_element
from verify.semantics import carriers
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.recasts import is_reference
from verify.semantics.scalars import lanewise
from verify.semantics.tensors import Tensor
from verify.terms.term import ite

dialect = new_dialect()
op = dialect.op


def _constant_typing(op: Operation) -> None:
    require_same(op.type, op["value"].type)
    require(not isinstance(op.type, IntType) or is_signless(op.type), "must be signless")


VALUE = DenseElements("value")


@op(
    "arith.constant",
    Form("$attrs $value", _constant_typing, 0, 1, (VALUE,), lambda op: [op["value"].type]),
)
def constant(m: Machine) -> Any:
    return carriers.constant(m, m["value"], m.op.type)


def _select_typing(op: Operation) -> None:
    condition, *arms = op.operand_types
    require_same(op.type, *arms)
    require(condition in (I1, with_element(op.type, I1)), f"cannot choose by a {condition}")


def _by_lane(op: Operation) -> bool:
    return op.operands[0].type != I1


def _with_chosen_sizes(
    m: Machine, condition: Lanes, then: Tensor, otherwise: Tensor
) -> tuple[Lanes, Tensor, Tensor]:
    """One boolean chooses a whole tensor, so the two may differ in size."""
    [lane] = map(m.use, condition)
    sizes = tuple(ite(lane.bits, *x) for x in zip(then.sizes, otherwise.sizes, strict=True))
    return (lane,), Tensor(sizes, then.at), Tensor(sizes, otherwise.at)


@op(
    "arith.select",
    Form("$0, $1, $2 $attrs : $R", _select_typing, 3, traits=KEEPS_ELEMENTS_APART),
    was=[("select", 14)],
    also=[
        Spelling("arith.select", "$0, $1, $2 $attrs : $T0, $R", since=15, when=_by_lane),
        Spelling("select", "$0, $1, $2 $attrs : $T0, $R", until=14, when=_by_lane),
    ],
)
def select(m: Machine, *operands: Any) -> Any:
    if is_reference(m.op.type):
        [condition], then, otherwise = operands
        bits, poison, _ = m.use(condition)
        return then.merged(bits, otherwise).poisoned(poison)
    if isinstance(operands[1], Tensor) and not _by_lane(m.op):
        operands = _with_chosen_sizes(m, *operands)

    def each(lanes: Sequence[Lane]) -> Lanes:
        condition = m.use(lanes[0])
        [chosen] = m.select(condition.bits, (lanes[1],), (lanes[2],))
        return (chosen._replace(poison=chosen.poison | condition.poison),)

    return lanewise(m, each, *operands)
