"""Weaker conditions that are easier to solve: costly operations become variables, with lemmas.

A lowering mostly keeps the costly operations and changes what is around them, so a proof seldom
needs their circuits. Whatever satisfies a condition satisfies its abstractions, but not the
other way round: they serve for proofs only.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations

from verify.solving import lemmas
from verify.terms.term import Term, all_of, substitute, unknown, variables, walk

_HARDEST = frozenset({"mul", "udiv", "urem", "fmul", "fdiv", "fsqrt", "ffma", "fapply"})
_COSTLY = _HARDEST | {"fadd", "fround", "fconvert", "ffrom", "fto"}
_MAX_PAIRS = 160
_FEW_BITS = 32


def abstractions(condition: Term) -> Iterator[Term]:
    """The coarsest first."""
    present = {term.op for term in walk([condition])}
    if present & _COSTLY:
        yield _abstract(condition, _COSTLY)
    if present & _HARDEST and present & _COSTLY - _HARDEST:
        yield _abstract(condition, _HARDEST)


def _abstract(condition: Term, hidden: Collection[str]) -> Term:
    known = all_of([condition, *facts(condition, hidden)])
    costly = [term for term in walk([known]) if term.op in hidden and not _is_cheap(term)]
    return substitute(known, {t: unknown(f"hidden:{n}", t.width) for n, t in enumerate(costly)})


def _is_cheap(term: Term) -> bool:
    """Arithmetic by a constant on the ids of a small grid, which addresses are made of."""
    if term.op not in ("mul", "udiv", "urem") or term.args[1].value is None:
        return False
    inputs = variables(term)
    return sum(x.width for x in inputs) <= _FEW_BITS and all("_id." in x.params[0] for x in inputs)


def facts(condition: Term, hidden: Collection[str] = _COSTLY) -> Iterator[Term]:
    """Lemmas for the operations of the `hidden` kinds."""
    own: list[Term] = []
    for _ in range(2):  # The second time, also about the operations that lemmas brought in.
        costly = (term for term in walk([condition, *own]) if term.op in hidden)
        own = list(dict.fromkeys(fact for term in costly for fact in lemmas.about(term)))
    products = [term for term in walk([condition]) if term.op == "mul"]
    doubled = {2 * term.width for term in products}
    own += [lemmas.by_halves(term) for term in products if term.width in doubled and _is_full(term)]
    yield from own
    families: dict[object, list[Term]] = defaultdict(list)
    for term in walk([condition, *own]):
        if term.op in hidden:
            families[lemmas.family(term)].append(term)
    for members in families.values():
        for one, other in _pairs(members):
            yield from lemmas.between(one, other)
    for multiple in families["mul"][:_MAX_PAIRS]:
        for part in walk([multiple], lambda term: () if term.op == "udiv" else term.args):
            if part.op == "udiv" and part.inputs == multiple.inputs:
                yield from lemmas.undoing(multiple, part)


def _is_full(product: Term) -> bool:
    """Whether its operands are more than extensions of their low halves."""
    low = [arg.extract(0, product.width // 2) for arg in product.args]
    extended = (tuple(extend(x, product.width) for x in low) for extend in (Term.sext, Term.zext))
    return product.args not in extended


def _pairs(members: list[Term]) -> list[tuple[Term, Term]]:
    """Counterparts depend on the same variables, so the pairs that differ least in those."""
    pairs = list(combinations(members[:_MAX_PAIRS], 2))
    if len(pairs) > _MAX_PAIRS:
        pairs.sort(key=lambda pair: (pair[0].inputs ^ pair[1].inputs).bit_count())
    return pairs[:_MAX_PAIRS]
