"""Facts about costly operations, for a solver that is not told what they compute.

Each fact holds for all inputs. A false one would give a false proof.
"""

from collections.abc import Callable, Iterator
from math import atan2, inf, nan

from verify.terms.floats import Float, result_format
from verify.terms.term import COMMUTATIVE, Term, all_of, any_of, concat, ite

Edges = Callable[..., list[tuple[Term, float]]]

_EDGES: dict[str, Edges] = {
    **dict.fromkeys(("log", "log2", "log10"), lambda x: [(x.lt(0.0), nan), (x.is_zero, -inf)]),
    **dict.fromkeys(("asin", "acos"), lambda x: [(abs(x).gt(1.0), nan)]),
    "log1p": lambda x: [(x.lt(-1.0), nan), (x.eq(-1.0), -inf)],
    "rsqrt": lambda x: [(x.lt(0.0), nan), (x.same(0.0), inf), (x.same(-0.0), -inf)],
    "acosh": lambda x: [(x.lt(1.0), nan)],
    "atanh": lambda x: [(abs(x).gt(1.0), nan), (x.eq(1.0), inf), (x.eq(-1.0), -inf)],
    "fmod": lambda x, y: [(y.is_zero | x.is_infinite, nan)],
    "atan2": lambda y, x: [
        (y.same(zero) & x.same(other), atan2(zero, other))
        for zero in (0.0, -0.0)
        for other in (0.0, -0.0)
    ],
}
"""The values that IEEE gives a function at the edge of its domain, and outside it."""


def _implies(premise: Term, *conclusions: Term) -> Term:
    return ~premise | all_of(conclusions)


def about(term: Term) -> Iterator[Term]:
    """Facts about one operation. They may mention others, which have facts in turn."""
    if term.op in ("udiv", "urem"):
        yield from _division(*term.args)
    elif term.op == "mul":
        for a, b in (term.args, term.args[::-1]):
            yield _implies(a.eq(0), term.eq(0)) & _implies(a.eq(1), term.eq(b))
    elif term.op in ("fapply", "fsqrt"):
        operands = [Float(arg, term.params[0]) for arg in term.args]
        yield from _outside_the_domain(term, operands)
    elif term.op in ("fadd", "fmul", "fdiv", "ffma", "fround", "fconvert"):
        operands = [Float(arg, term.params[0]) for arg in term.args]
        result = Float(term, result_format(term))
        yield _implies(any_of(operand.is_nan for operand in operands), result.is_nan)
        if term.op == "fdiv":
            yield _division_by_zero(result, *operands)
        if term.params[1:] == ("RNA",):
            yield result.same(_round_by_floor(*operands))
        if _widens(term):
            [value] = operands
            keeps = result.is_zero.eq(value.is_zero) & result.sign_bit.eq(value.sign_bit)
            yield _implies(~value.is_nan, ~result.is_nan, keeps)


def _outside_the_domain(term: Term, operands: list[Float]) -> Iterator[Term]:
    result, name = Float(term, term.params[0]), term.params[-1]
    if name != "pow":  # pow(1, NaN) is 1.
        yield _implies(any_of(operand.is_nan for operand in operands), result.is_nan)
    if term.op == "fsqrt":
        yield _implies(operands[0].lt(0.0), result.is_nan)
    for condition, value in _EDGES[name](*operands) if name in _EDGES else ():
        yield _implies(condition, result.same(value))


def _division_by_zero(result: Float, a: Float, b: Float) -> Term:
    pole = a.like(-inf).where(a.lt(0.0) ^ b.same(-0.0), inf)
    return _implies(b.is_zero & (a.lt(0.0) | a.gt(0.0)), result.same(pole))


def _widens(term: Term) -> bool:
    return term.op == "fconvert" and term.args[0].width < term.width


def _division(a: Term, b: Term) -> Iterator[Term]:
    quotient, remainder = a.udiv(b), a.urem(b)
    yield _implies(b.ne(0), remainder.ult(b), remainder.ule(a), quotient.eq(0).eq(a.ult(b)))
    yield _implies(a.ult(b), remainder.eq(a))
    yield _implies(b.eq(1), quotient.eq(a))
    yield _implies(b.ugt(1), quotient.ule(a.lshr(1)))
    yield _implies(a.eq(b) & b.ne(0), quotient.eq(1), remainder.eq(0))


def _round_by_floor(value: Float) -> Float:
    whole = abs(value).round("RTN")
    size = abs(whole + value.like(1.0).where((abs(value) - whole).ge(0.5), 0.0))
    return (-size).where(value.sign_bit, size)


def family(term: Term) -> object:
    """Two operations have facts `between` them only if they are of one family."""
    if term.op == "ffrom":
        return term.op, term.params
    return (term.op, term.params, term.width) if term.op[0] == "f" else term.op


def between(one: Term, other: Term) -> Iterator[Term]:
    """Facts about two operations of one family: mostly, that equal operands give equal results."""
    if one.args[0].width > other.args[0].width:
        one, other = other, one
    orders = [other.args]
    if one.op in COMMUTATIVE or one.op == "ffma":
        orders.append((other.args[1], other.args[0], *other.args[2:]))
    if _widens(one):
        a, b = (Float(term.args[0], one.params[0]) for term in (one, other))
        c, d = (Float(term, one.params[1]) for term in (one, other))
        yield a.same(b).eq(one.eq(other)) & a.lt(b).eq(c.lt(d)) & b.lt(a).eq(d.lt(c))
    elif one.op == "udiv":
        yield from _two_divisions(one, other)
    elif one.op != "urem":  # Its quotient speaks for it.
        for args in orders:
            alike = all_of(_alike(one, a, b) for a, b in zip(one.args, args, strict=True))
            yield _implies(alike, one.eq(other.extract(0, one.width)))


def _alike(term: Term, narrow: Term, wide: Term) -> Term:
    if term.op == "mul":  # The low bits of a product depend on the low bits alone.
        return narrow.eq(wide.extract(0, narrow.width))
    if term.op == "ffrom":
        return narrow.zext(wide.width).eq(wide)
    return Float(narrow, term.params[0]).same(Float(wide, term.params[0]))


def _two_divisions(narrow: Term, wide: Term) -> Iterator[Term]:
    def parts(term: Term) -> list[Term]:
        a, b = term.args
        return [part.zext(wide.width) for part in (a, b, term, a.urem(b))]

    for first, second in ((narrow, wide), (wide, narrow)):
        (a, b, q, r), (c, d, s, t) = parts(first), parts(second)
        same_divisor = b.eq(d) & b.ne(0)
        if first is narrow:
            yield _implies(same_divisor & a.eq(c), q.eq(s), r.eq(t))
        # Rounding up and down are often written with a dividend that is one less.
        borrows = r.eq(0)
        yield _implies(
            same_divisor & a.ne(0) & c.eq(a - 1),
            s.eq(ite(borrows, q - 1, q)),
            t.eq(ite(borrows, b, r) - 1),
        )


def undoing(product: Term, quotient: Term) -> Iterator[Term]:
    """A quotient times its divisor, with any signs, is the dividend less the remainder."""
    a, b = quotient.args
    whole, q, b = (part.zext(product.width) for part in (a - a.urem(b), quotient, b))
    for x, y in (product.args, product.args[::-1]):
        yield _implies((x.eq(q) & y.eq(b)) | (x.eq(-q) & y.eq(-b)), product.eq(whole))
        yield _implies((x.eq(-q) & y.eq(b)) | (x.eq(q) & y.eq(-b)), product.eq(-whole))


def by_halves(product: Term) -> Term:
    """Long multiplication, as a product is computed where its integers are too wide."""
    half = product.width // 2
    (a, b), (c, d) = ((x.extract(half, half), x.extract(0, half)) for x in product.args)
    carry = (b.zext(product.width) * d.zext(product.width)).extract(half, half)
    return product.eq(concat(carry + a * d + b * c, b * d))
