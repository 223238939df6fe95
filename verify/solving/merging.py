"""Merging the values that two sides compute in different ways, from the inputs upwards.

Samples suggest which operands are equal, and a small query confirms each pair. A compiler lowers
one op at a time, so the same small queries come up in program after program.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import field
from math import inf

import numpy as np

from verify.ir.types import FloatType
from verify.records import dataclass
from verify.terms.floats import Float, carried
from verify.terms.kernels import Column, decode, nan_bits
from verify.terms.numpy_backend import evaluate
from verify.terms.samples import sample
from verify.terms.term import Term, all_of, make, substitute, unknown, walk

_ON_INTEGERS = frozenset({"mul", "udiv", "urem", "ffrom", "eq", "ult", "slt"})
_ON_BITS = frozenset({"fneg", "fabs", "fpayload", "ffrom"})
_LEAST_ROWS = 16
_MAX_CANDIDATES = 2
_MAX_QUESTION_TERMS = 400

Operand = tuple[Term, FloatType | None]
"""With a format, only the float's value matters, and not which NaN it is."""


def merged(condition: Term, never: Callable[[Term], bool], seconds: float = inf) -> Term:
    """A condition that holds on the same inputs. `never` proves that a condition cannot hold."""
    deadline = time.monotonic() + seconds
    parts = list(_conjuncts(condition))
    terms = walk(parts)
    inputs = sample([term for term in terms if term.op == "var"], len(terms))
    columns = dict(zip(terms, evaluate(terms, inputs), strict=True))
    depth: dict[Term, int] = {}
    for term in terms:
        depth[term] = 1 + max((depth[arg] for arg in term.args), default=0)
    parts.sort(key=depth.__getitem__)
    rows = np.arange(len(columns[terms[0]]))
    for part in parts[:-1]:
        fewer = rows[columns[part][rows] != 0]
        rows = fewer if len(fewer) >= _LEAST_ROWS else rows
    merger = _Merger(lambda term: columns[term][rows], never, deadline)
    for part in parts:
        merger.add(part)
    return all_of(merger.known)


def _conjuncts(condition: Term) -> Iterator[Term]:
    def split(term: Term) -> tuple[Term, ...]:
        if term.op == "not" and term.args[0].op == "or":
            return tuple(~arg for arg in term.args[0].args)
        return term.args if term.op == "and" else ()

    return (term for term in walk([condition], split) if not split(term))


@dataclass
class _Merger:
    """Each conjunct is rewritten on the assumption that the earlier ones hold."""

    column: Callable[[Term], Column]
    never: Callable[[Term], bool]
    deadline: float
    known: list[Term] = field(default_factory=list)
    new: dict[Term, Term] = field(default_factory=dict)
    operands: dict[Operand, Term] = field(default_factory=dict)
    moved: dict[Operand, Term] = field(default_factory=dict)
    alike: dict[tuple[object, ...], list[Term]] = field(default_factory=dict)
    boundaries: set[Term] = field(default_factory=set)  # Where one op's lowering is likely to end.

    def add(self, conjunct: Term) -> None:
        for term in walk([conjunct], lambda term: () if term in self.new else term.args):
            if term not in self.new:
                self.new[term] = self._rebuilt(term)
        self.known.append(self.new[conjunct])

    def _rebuilt(self, term: Term) -> Term:
        if term.op in _ON_INTEGERS and term.args[0].width > 1:
            args = tuple(self._integer(arg) for arg in term.args)
            if term.op == "slt" and args[1].value == 0 and args[0].op not in ("sext", "concat"):
                self.boundaries.add(args[0])
        elif term.op[0] == "f" and term.op not in _ON_BITS:
            args = tuple(self._float(arg, term.params[0]) for arg in term.args)
            self.boundaries.update(arg for arg in args if arg.op not in _ON_BITS)
        else:
            args = tuple(self.new[arg] for arg in term.args)
        return term if args == term.args else make(term.op, term.width, args, term.params)

    def _integer(self, term: Term) -> Term:
        if (term, None) not in self.operands:
            own = self.new[term]
            self.new[term] = self.operands[term, None] = self._equal(own, self.column(term), None)
            if self.new[term] is not own:
                self.boundaries.add(self.new[term])
        return self.new[term]

    def _float(self, term: Term, type: FloatType) -> Term:
        def pending(part: Term) -> tuple[Term, ...]:
            return () if (part, type) in self.moved else carried(part, type)

        if (term, type) not in self.operands:
            for part in walk([term], pending):
                if arms := [self.moved[arm, type] for arm in pending(part)]:
                    args = (*(self.new[arg] for arg in part.args[: -len(arms)]), *arms)
                    self.moved[part, type] = make(part.op, part.width, args, part.params)
                self.moved.setdefault((part, type), self.new[part])
            bits = self.column(term)
            values = np.where(np.isnan(decode(bits, type)), nan_bits(type), bits)
            equal = self._equal(self.moved[term, type], values, type)
            self.operands[term, type] = self.moved[term, type] = equal
        return self.operands[term, type]

    def _equal(self, term: Term, values: Column, type: FloatType | None) -> Term:
        """An earlier term that is proved equal, or the term itself."""
        seen = tuple(values) if values.dtype == object else values.tobytes()
        earlier = self.alike.setdefault((seen, term.width, type), [])
        if term in earlier or time.monotonic() > self.deadline:
            return term
        for other in earlier[-_MAX_CANDIDATES:] if term.args else ():
            same = Float(other, type).same(Float(term, type)) if type else other.eq(term)
            question = self._local(~same, other, term)
            if len(walk([question])) <= _MAX_QUESTION_TERMS and self.never(question):
                return other
        earlier.append(term)
        return term

    def _local(self, differ: Term, one: Term, other: Term) -> Term:
        """The question without the history of the operands that both terms share."""
        shared = self.boundaries & {*walk(one.args)} & {*walk(other.args)}

        def above(term: Term) -> tuple[Term, ...]:
            return () if term in shared else term.args

        def leaves(root: Term) -> list[Term]:
            return [t for t in walk([root], above) if not above(t) and t.value is None]

        free = {t: unknown(f"shared:{n}", t.width) for n, t in enumerate(leaves(differ))}
        given = [fact for fact in self.known if all(leaf in free for leaf in leaves(fact))]
        return substitute(all_of([*given, differ]), free)
