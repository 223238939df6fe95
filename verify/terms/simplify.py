"""Rewrites that are applied as a term is built, so that many proofs end in identical terms.

Each keeps the value for all inputs. A float operation may give a different NaN.
"""

from __future__ import annotations

from typing import Any

from verify.ir.attributes import float_bits
from verify.terms import term as t


def rewrite(
    op: str, width: int, args: tuple[t.Term, ...], params: tuple[Any, ...]
) -> t.Term | None:
    """A simpler term, or None. Some argument is not a constant."""
    if op == "ite":
        return _ite(*args)
    if op == "extract":
        return _extract(args[0], params[0], width)
    if op[0] == "f":
        return _float(op, args, params)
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
    ones = (1 << a.width) - 1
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
        return a.like(0 if op == "and" else ones)
    if op == "sub" and b.op == "sub" and b.args[0] is a:
        return b.args[1]
    if b.value is None:
        return None
    if b.value == 0:
        if op in ("add", "sub", "or", "xor", "shl", "lshr", "ashr"):
            return a
        if op in ("mul", "and", "ult"):
            return t.FALSE if op == "ult" else b
    if b.value == 1 and op in ("mul", "udiv"):
        return a
    if b.value == ones and op in ("and", "or", "xor"):
        return a if op == "and" else b if op == "or" else ~a
    if op == "sub":
        return a + -b
    if op in ("add", "mul", "and", "or", "xor") and a.op == op and a.args[1].value is not None:
        return t.make(op, a.width, (a.args[0], t.make(op, a.width, (a.args[1], b))))
    if op == "and" and b.value & b.value + 1 == 0:
        return a.extract(0, b.value.bit_length()).zext(a.width)
    if op == "ashr" and a.op == "shl" and a.args[1] is b and b.value < a.width:
        return a.args[0].extract(0, a.width - b.value).sext(a.width)
    if op == "eq" and a.width == 1:
        return a if b.value else ~a
    if op in ("eq", "ult", "slt") and a.op == "ite" and _has_constant_arms(a):
        return t.ite(a.args[0], *(t.make(op, 1, (arm, b)) for arm in a.args[1:]))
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
    return None


def _float(op: str, args: tuple[t.Term, ...], params: tuple[Any, ...]) -> t.Term | None:
    a, b, type = args[0], args[-1], params[0]
    same_format = a.params[:1] == (type,)
    if op == "fsame" and a is b:
        return t.TRUE
    if op == "flt" and a is b:
        return t.FALSE
    if op == "fneg" and a.op == "fneg":
        return a.args[0]
    if op == "fabs" and a.op in ("fneg", "fabs") and same_format:
        return t.make(op, a.width, a.args, params)
    if op == "fadd" and b.value == 1 << type.width - 1:
        return a
    if op in ("fmul", "fdiv") and b.value is not None and b.value == float_bits(1.0, type):
        return a
    widened = a.op == "fconvert" and a.params[1] == type and a.params[0].width < type.width
    if op == "fconvert" and widened:
        inner = (a.params[0], params[1])
        return a.args[0] if inner[0] == inner[1] else t.make(op, inner[1].width, a.args, inner)
    return None
