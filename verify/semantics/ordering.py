"""Float sums and products that may run in any order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from weakref import WeakKeyDictionary

from verify.ir.types import FloatType
from verify.semantics.licences import ORDER, ROUNDING_FLAGS, Freedoms, Licensed
from verify.semantics.machine import Machine
from verify.terms.floats import Float
from verify.terms.term import Term, all_of, any_of, walk


class _Trees:
    """The trees of one op that a target computes, found by their leaves in any order."""

    def __init__(self, op: str, computed: Sequence[Term], stands_for: Mapping[Term, Licensed]):
        self.op, self.stands_for = op, stands_for
        self._weights: dict[Term, int] = {}
        self._by_weight: dict[int, list[Term]] = {}
        for term in dict.fromkeys(reversed(computed)):
            if self._branches(term):
                self._by_weight.setdefault(self._weight(term), []).append(term)

    def _branches(self, term: Term) -> tuple[Term, ...]:
        exact = self.stands_for[term].exact if term in self.stands_for else term
        return exact.args if exact.op == self.op else ()

    def _weight(self, root: Term) -> int:
        """The sum of the leaves' keys, which no reordering changes."""
        weights = self._weights
        for term in walk([root], lambda term: () if term in weights else self._branches(term)):
            if term not in weights:
                weights[term] = sum(weights[each] for each in self._branches(term)) or term.key
        return weights[root]

    def over(self, leaves: Counter[Term], type: FloatType, freedoms: Freedoms) -> Term | None:
        """One that combines exactly the leaves, and takes no other freedoms."""

        def combines(root: Term) -> bool:
            unused, stack = leaves.copy(), [(root, False)]
            while stack:
                term, is_free = stack.pop()
                licensed = self.stands_for.get(term)
                # Where the target is free too, it may take apart a leaf that is itself a tree.
                if unused[term] and not (is_free and term.op == self.op):
                    unused[term] -= 1
                    continue
                if licensed and licensed.freedoms <= freedoms:
                    term, is_free = licensed.exact, True
                if term.op != self.op or term.params != (type,):
                    return False
                stack += [(arg, is_free) for arg in term.args]
            return not unused.total()

        roots = self._by_weight.get(sum(map(self._weight, leaves.elements())), ())
        return next((root for root in roots if combines(root)), None)


_TREES: WeakKeyDictionary[Machine, dict[str, _Trees]] = WeakKeyDictionary()


def _trees(target: Machine, op: str) -> _Trees:
    known = _TREES.setdefault(target, {})
    if op not in known:
        known[op] = _Trees(op, target.record.computed, target.licences.stands_for)
    return known[op]


def in_any_order(m: Machine, op: str, operands: Sequence[Float]) -> Float:
    """The "fadd" or "fmul" of the operands, in an order that the op is free to pick.

    The source takes the target's order, if the target combines exactly these operands.
    """
    type = operands[0].type
    identity = Float.of(-0.0 if op == "fadd" else 1.0, type).bits
    leaves = Counter(x.value for x in operands if x.value is not identity)
    result = reduce(Float.__add__ if op == "fadd" else Float.__mul__, operands)
    if leaves.total() <= 2:
        return result
    flags = m.op.attributes.get("fastmath", ORDER)
    freedoms = ORDER | flags & ROUNDING_FLAGS
    theirs = _trees(m.rival, op).over(leaves, type, freedoms) if m.rival else None
    if theirs is not None:
        result = Float(theirs, type, computed=True)
    m.licences.grant(result.value, freedoms, len(operands))
    m.licences.doubt(partial(_order_matters, op, operands, "ninf" in flags), result.value)
    return result


def _order_matters(op: str, operands: Sequence[Float], overflow_shows: bool) -> Term:
    """It does not where no step rounds, or the result is NaN whatever the steps give."""
    count, type = len(operands), operands[0].type
    if op == "fadd":
        limit = 2.0 ** (type.fraction + 1) // count
        exact = [abs(x).le(limit) & x.round("RTZ").eq(x) for x in operands]
    else:
        factors = (0.0, 1.0, 2.0) if count < 2 ** (type.width - type.fraction - 2) else (0.0, 1.0)
        exact = [any_of(abs(x).eq(factor) for factor in factors) for x in operands]
    harmless = (each | x.is_infinite for each, x in zip(exact, operands, strict=True))
    hidden = any_of(x.is_nan for x in operands if not overflow_shows)
    return ~(all_of(harmless) | hidden)
