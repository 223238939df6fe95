"""Cheap bounds on terms, which settle many a loop's test without a solver."""

from functools import lru_cache
from typing import NamedTuple

from verify.terms.term import FALSE, TRUE, Term

_DEPTH = 10  # How far below a term to look.


class Span(NamedTuple):
    """The bits of a term are those of some integer from `low` to `high`."""

    low: int
    high: int


def settled(condition: Term, depth: int = _DEPTH) -> Term:
    """`TRUE` or `FALSE` where bounds show it, and else the condition."""
    if not condition.args or not depth:
        return condition
    answer = condition
    if condition.op == "not":
        answer = ~settled(condition.args[0], depth - 1)
    elif condition.op in ("and", "or"):
        a, b = (settled(arg, depth // 2) for arg in condition.args)
        answer = a & b if condition.op == "and" else a | b
    elif condition.op in ("ult", "slt", "eq"):
        x, y = (bounds(arg, condition.op == "slt", depth) for arg in condition.args)
        if condition.op == "eq":
            answer = FALSE if x.high < y.low or y.high < x.low else condition
        else:
            answer = TRUE if x.high < y.low else FALSE if x.low >= y.high else condition
    return condition if answer.value is None else answer


def bounds(term: Term, signed: bool, depth: int = _DEPTH) -> Span:
    """The least and the greatest value that a term may have."""
    size = 1 << term.width
    least = -size // 2 if signed else 0
    if span := _span(term, depth):
        wraps = (span.low - least) // size * size
        if span.high - wraps < least + size:
            return Span(span.low - wraps, span.high - wraps)
    return Span(least, least + size - 1)


@lru_cache(maxsize=4096)
def _span(term: Term, depth: int) -> Span | None:
    if term.value is not None:
        return Span(term.value, term.value)
    if not depth or term.op == "var":
        return None
    if term.op == "ite":
        return _either(term, depth - 1)
    if term.op == "sext":
        return bounds(term.args[0], True, depth - 1)
    if term.op == "extract":
        whole = bounds(term.args[0], False, depth - 1)
        return Span(whole.low >> term.params[0], whole.high >> term.params[0])
    if term.op in ("add", "sub", "mul"):
        a, b = (_span(arg, depth - 1) for arg in term.args)
        return _arithmetic(term.op, a, b) if a and b else None
    if term.op in ("concat", "and", "or", "udiv", "urem", "lshr"):
        return _unsigned(term, *(bounds(arg, False, depth - 1) for arg in term.args))
    return None


def _arithmetic(op: str, a: Span, b: Span) -> Span:
    if op == "add":
        return Span(a.low + b.low, a.high + b.high)
    if op == "sub":
        return Span(a.low - b.high, a.high - b.low)
    corners = [x * y for x in a for y in b]
    return Span(min(corners), max(corners))


def _unsigned(term: Term, a: Span, b: Span) -> Span | None:
    if term.op == "concat":
        shift = term.args[1].width
        return Span((a.low << shift) + b.low, (a.high << shift) + b.high)
    if term.op == "and":
        return Span(0, min(a.high, b.high))
    if term.op == "or":
        return Span(max(a.low, b.low), (1 << max(a.high, b.high).bit_length()) - 1)
    if term.op == "lshr":
        return Span(0, a.high)
    if not b.low:
        return None
    if term.op == "udiv":
        return Span(a.low // b.high, a.high // b.low)
    return Span(0, min(a.high, b.high - 1))


def _either(choice: Term, depth: int) -> Span | None:
    condition, then, otherwise = choice.args
    if (known := settled(condition, depth // 2)).value is not None:
        return _span(then if known is TRUE else otherwise, depth)
    a, b = (bounds(arm, condition.op != "ult", depth) for arm in (then, otherwise))
    if condition.op in ("ult", "slt") and condition.args == (then, otherwise):
        return Span(min(a.low, b.low), min(a.high, b.high))
    if condition.op in ("ult", "slt") and condition.args == (otherwise, then):
        return Span(max(a.low, b.low), max(a.high, b.high))
    return Span(min(a.low, b.low), max(a.high, b.high))
