"""Float sums and products that may run in any order."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

from verify.terms.floats import Float
from verify.terms.term import Term, all_of, any_of
from verify.values.machine import Machine
from verify.values.scalars import ROUNDING_FLAGS

ORDER = frozenset({"order"})


def in_any_order(m: Machine, op: str, operands: Sequence[Float]) -> Float:
    """The "fadd" or "fmul" of the operands, in an order that the op is free to pick.

    The source takes the target's order, if the target combines exactly these operands.
    """
    type = operands[0].type
    result = reduce(Float.__add__ if op == "fadd" else Float.__mul__, operands)
    identity = Float.of(-0.0 if op == "fadd" else 1.0, type).bits
    leaves = Counter(x.value for x in operands if x.value is not identity)
    if leaves.total() <= 2:
        return result
    steps = [result.value]
    for candidate in reversed(m.rival.computed if m.rival else ()):
        if candidate.params[:1] == (type,) and (tree := _steps(candidate, op, leaves)):
            steps, result = tree, Float(candidate, type, computed=True)
            break
    for step in steps:
        m.license(
            Float(step, type), ORDER | m.op.attributes.get("fastmath", ORDER) & ROUNDING_FLAGS
        )
    m.doubt_if(~_every_order_agrees(op, operands))
    return result


def _steps(root: Term, op: str, leaves: Counter[Term]) -> list[Term]:
    """The inner nodes of `root`, if it is a tree of `op` over exactly the leaves."""
    unused, stack = leaves.copy(), [root]
    steps: list[Term] = []
    while stack:
        term = stack.pop()
        if unused[term]:
            unused[term] -= 1
        elif term.op == op and term.params == root.params and len(steps) < leaves.total():
            steps.append(term)
            stack += term.args
        else:
            return []
    return [] if unused.total() else steps


def _every_order_agrees(op: str, operands: Sequence[Float]) -> Term:
    """No step rounds, or the result is NaN anyway."""
    count, type = len(operands), operands[0].type
    if op == "fadd":
        limit = 2.0 ** (type.fraction + 1) // count
        exact = (abs(x).le(limit) & x.round("RTZ").eq(x) for x in operands)
    else:
        exact = (
            any_of(abs(x).eq(n) for n in (0.0, 1.0, 2.0)[: 2 + (count < 15)]) for x in operands
        )
    return all_of(exact) | any_of(x.is_nan for x in operands)
