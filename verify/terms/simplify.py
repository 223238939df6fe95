"""Rewrites that are applied as a term is built, so that many proofs end in identical terms.

Each keeps the value for all inputs. A float operation may give a different NaN.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from verify.terms import simplify_floats
from verify.terms import term as t

_RING = ("add", "sub", "mul", "and", "or", "xor", "not")
_DEPTH = 8  # How far below a term a rewrite looks.


def rewrite(
    op: str, width: int, args: tuple[t.Term, ...], params: tuple[Any, ...]
) -> t.Term | None:
    """A simpler term, or None. Some argument is not a constant."""
    if op == "ite":
        return _ite(*args)
    if op == "extract":
        return _extract(args[0], params[0], width)
    if op[0] == "f":
        return simplify_floats.rewrite(op, width, args, params)
    if len(args) == 1:
        return _unary(op, width, args[0])
    return _binary(op, *args)


def _unary(op: str, width: int, a: t.Term) -> t.Term | None:
    if op == "not":
        return a.args[0] if a.op == "not" else None
    return a.args[0].sext(width) if a.op == "sext" else None


def _opposite(a: t.Term, b: t.Term) -> bool:
    return (a.op == "not" and a.args[0] is b) or (b.op == "not" and b.args[0] is a)


def _binary(op: str, a: t.Term, b: t.Term) -> t.Term | None:
    if op == "concat":
        return _concat(a, b)
    if a is b:
        if op in ("and", "or"):
            return a
        if op in ("sub", "xor"):
            return a.like(0)
        if op in ("eq", "ult", "slt"):
            return t.TRUE if op == "eq" else t.FALSE
    if op in ("and", "or", "xor") and _opposite(a, b):
        return a.like(0 if op == "and" else -1)
    if op == "sub" and b.op == "sub" and b.args[0] is a:
        return b.args[1]
    if op in ("eq", "ult", "slt"):
        return _comparison(op, a, b)
    if op == "mul" and b.value is None:
        return _undone_division(a, b)
    return None if b.value is None else _by_constant(op, a, b, b.value)


def _by_constant(op: str, a: t.Term, b: t.Term, value: int) -> t.Term | None:
    ones = (1 << a.width) - 1
    if value == 0:
        if op in ("add", "sub", "or", "xor", "shl", "lshr", "ashr"):
            return a
        if op in ("mul", "and"):
            return b
    if value == 1 and op in ("mul", "udiv"):
        return a
    if value == ones and op in ("and", "or", "xor"):
        return a if op == "and" else b if op == "or" else ~a
    if op == "sub":
        return a + -b
    if op in ("add", "mul", "and", "or", "xor") and a.op == op and a.args[1].value is not None:
        return t.make(op, a.width, (a.args[0], t.make(op, a.width, (a.args[1], b))))
    if op == "and" and value & value + 1 == 0:
        return a.extract(0, value.bit_length()).zext(a.width)
    if op in ("udiv", "urem") and value.bit_count() == 1:
        return a.lshr(value.bit_length() - 1) if op == "udiv" else a & value - 1
    if op in ("shl", "lshr", "ashr") and value < a.width:
        kept = a.extract(0 if op == "shl" else value, a.width - value)
        if op == "shl":
            return t.concat(kept, t.const(0, value))
        return kept.zext(a.width) if op == "lshr" else kept.sext(a.width)
    return None


def _undone_division(a: t.Term, b: t.Term) -> t.Term | None:
    """A quotient times its divisor is the dividend less the remainder."""
    for quotient, divisor in ((a, b), (b, a)):
        if quotient.op == "udiv" and quotient.args[1] is divisor:
            return quotient.args[0] - quotient.args[0].urem(divisor)
        for unsigned in quotient.args[1:] if quotient.op == "ite" else ():
            if unsigned.op == "udiv" and unsigned.args[0].op == "ite":
                dividend = unsigned.args[0].args[2]
                if dividend.sdiv(divisor) is quotient:
                    return dividend - dividend.srem(divisor)
    return None


def _unextended(a: t.Term, width: int, signed: bool) -> t.Term | None:
    """The term of `width` bits of which this is plainly an extension."""
    if a.value is None and a.op != ("sext" if signed else "concat"):
        return None
    low = a.extract(0, width)
    return low if (low.sext if signed else low.zext)(a.width) is a else None


def _comparison(op: str, a: t.Term, b: t.Term) -> t.Term | None:
    if op == "ult" and b.value == 0:
        return t.FALSE
    if op == "eq" and a.width == 1 and b.value is not None:
        return a if b.value else ~a
    if b.value is not None and a.op == "ite" and _has_constant_arms(a):
        return t.ite(a.args[0], *(t.make(op, 1, (arm, b)) for arm in a.args[1:]))
    for one, other in ((a, b), (b, a)):
        if op == "eq" and one.op == "sub" and one.args[0] is other:
            return one.args[1].eq(0)
        if one.op in ("sext", "concat"):
            signed = one.op == "sext"
            x, y = (_unextended(side, one.args[-1].width, signed) for side in (a, b))
            if x is not None and y is not None:
                return t.make("ult" if op == "slt" and not signed else op, 1, (x, y))
    return None


def _has_constant_arms(choice: t.Term) -> bool:
    return choice.args[1].value is not None and choice.args[2].value is not None


def _ite(condition: t.Term, then: t.Term, otherwise: t.Term) -> t.Term | None:
    if condition.value is not None:
        return then if condition.value else otherwise
    if then is otherwise:
        return then
    if condition.op == "not":
        return t.ite(condition.args[0], otherwise, then)
    if then.op == "ite" and then.args[0] is condition:
        return t.ite(condition, then.args[1], otherwise)
    if otherwise.op == "ite" and otherwise.args[0] is condition:
        return t.ite(condition, then, otherwise.args[2])
    if then.width == 1 and then.value is not None:
        return condition | otherwise if then.value else ~condition & otherwise
    if then.width == 1 and otherwise.value is not None:
        return ~condition | then if otherwise.value else condition & then
    if (then.value, otherwise.value) == (1, 0):
        return condition.zext(then.width)
    if (then.value, otherwise.value) == ((1 << then.width) - 1, 0):
        return condition.sext(then.width)
    return None


def _concat(high: t.Term, low: t.Term) -> t.Term | None:
    if high.op == low.op == "extract" and high.args[0] is low.args[0]:
        if high.params[0] == low.params[0] + low.width:
            return low.args[0].extract(low.params[0], high.width + low.width)
    elif high.value is not None and low.op == "concat" and low.args[0].value is not None:
        return t.concat(t.concat(high, low.args[0]), low.args[1])
    return None


def _extract(a: t.Term, low: int, width: int) -> t.Term | None:
    if width == a.width:
        return a
    if a.op == "extract":
        return a.args[0].extract(a.params[0] + low, width)
    if a.op in ("concat", "sext"):
        bottom = a.args[-1]
        if low + width <= bottom.width:
            return bottom.extract(low, width)
        if a.op == "sext":
            return bottom.sext(width) if low == 0 else None
        if low >= bottom.width:
            return a.args[0].extract(low - bottom.width, width)
        kept = bottom.width - low
        return t.concat(a.args[0].extract(0, width - kept), bottom.extract(low, kept))
    if a.op == "ite" and _has_constant_arms(a):
        return t.ite(a.args[0], *(arm.extract(low, width) for arm in a.args[1:]))
    return _narrowed(a, width, _DEPTH) if low == 0 else None


@lru_cache(maxsize=4096)
def _narrowed(a: t.Term, width: int, depth: int) -> t.Term | None:
    """The low bits, where they are computed from narrow values in wide carriers."""
    if a.op in ("const", "sext", "concat"):
        return a.extract(0, width)
    if not depth or a.op not in (*_RING, "ite"):
        return None
    args = list(a.args[:1] if a.op == "ite" else ())
    for arg in a.args[len(args) :]:
        if (narrow := _narrowed(arg, width, depth - 1)) is None:
            return None
        args.append(narrow)
    return t.make(a.op, width, tuple(args))
