"""The rewrites of `simplify` on floats. An operation that computes may give a different NaN."""

from __future__ import annotations

from functools import lru_cache
from math import isnan
from typing import Any

from verify.ir.attributes import float_bits, float_value
from verify.ir.types import FloatType
from verify.terms import term as t

_DEPTH = 8
_SAFE_TO_ROUND_TWICE = ("fadd", "fmul", "fdiv", "fsqrt")
"""If the first format has two bits more than twice the second, as every wider one here has."""


def rewrite(
    op: str, width: int, args: tuple[t.Term, ...], params: tuple[Any, ...]
) -> t.Term | None:
    a, b, type = args[0], args[-1], params[0]
    if op == "fsame" and a is b:
        return t.TRUE
    if op == "flt" and a is b:
        return t.FALSE
    if op == "fneg" and a.op == "fneg":
        return a.args[0]
    if op == "fabs" and a.op in ("fneg", "fabs") and a.params == params:
        return t.make(op, width, a.args, params)
    if op == "fadd" and b.value == 1 << type.width - 1:
        return a
    if op in ("fmul", "fdiv") and b.value is not None and b.value == float_bits(1.0, type):
        return a
    if op == "ffrom" and a.op == "concat" and a.args[0].value == 0:
        return t.make(op, width, a.args[1:], params)
    return _convert(a, *params) if op == "fconvert" else None


def _convert(a: t.Term, type: FloatType, result: FloatType) -> t.Term | None:
    if result.width < type.width:
        if (exact := _exactly(a, type, result, _DEPTH)) is not None:
            return exact
        safe = a.op in _SAFE_TO_ROUND_TWICE and a.params == (type,)
        if safe and (args := _all_exactly(a.args, type, result, _DEPTH)):
            return t.make(a.op, result.width, args, (result,))
    if a.op == "fconvert" and a.params[1] == type and a.params[0].width < type.width:
        return t.make("fconvert", result.width, a.args, (a.params[0], result))
    return None


def _passed_on(a: t.Term, type: FloatType) -> tuple[t.Term, ...]:
    """The operands of an operation whose result fits any format that they fit."""
    exact = a.op in ("fneg", "fabs", "fround") or a.params[1:] == ("fmod",)
    if exact and a.params[0] == type:
        return a.args
    return a.args[1:] if a.op == "ite" else ()


@lru_cache(maxsize=4096)
def _exactly(a: t.Term, type: FloatType, narrow: FloatType, depth: int) -> t.Term | None:
    """A term of the narrow format that has the same value."""
    if a.value is not None:
        value = float_value(a.value, type)
        bits = float_bits(value, narrow)
        return (
            t.const(bits, narrow.width)
            if isnan(value) or float_value(bits, narrow) == value
            else None
        )
    if a.op == "fconvert" and a.params == (narrow, type):
        return a.args[0]
    inner = _all_exactly(_passed_on(a, type), type, narrow, depth - 1) if depth else ()
    if not inner:
        return None
    if a.op == "ite":
        return t.ite(a.args[0], *inner)
    return t.make(a.op, narrow.width, inner, (narrow, *a.params[1:]))


def _all_exactly(
    terms: tuple[t.Term, ...], type: FloatType, narrow: FloatType, depth: int
) -> tuple[t.Term, ...]:
    found = [x for term in terms if (x := _exactly(term, type, narrow, depth)) is not None]
    return tuple(found) if len(found) == len(terms) else ()
