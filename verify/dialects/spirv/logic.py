"""Logical ops, comparisons and Select."""

from collections.abc import Callable
from typing import Any

from verify.dialects import float_rules, integer_rules
from verify.dialects.arith import moves
from verify.dialects.forms import require_same
from verify.dialects.spirv.forms import (
    checked,
    gives_no_aggregate,
    is_bool,
    is_float,
    is_integer,
    new_dialect,
    predicate,
    require_vector,
    same_type,
)
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.syntax import Form, Spelling
from verify.ir.types import I1, with_element
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.scalars import combine
from verify.terms.term import Term, all_of, any_of

dialect = new_dialect()
elementwise = dialect.elementwise

LOGICAL = same_type(2, is_bool)
CLASSIFYING = predicate(1, is_float)

elementwise("spirv.LogicalAnd", LOGICAL)(lambda m, a, b: a & b)
elementwise("spirv.LogicalOr", LOGICAL)(lambda m, a, b: a | b)
elementwise("spirv.LogicalEqual", LOGICAL)(lambda m, a, b: a.eq(b))
elementwise("spirv.LogicalNotEqual", LOGICAL)(lambda m, a, b: a ^ b)
elementwise("spirv.LogicalNot", same_type(1, is_bool))(lambda m, a: ~a)

elementwise("spirv.IsNan", CLASSIFYING)(lambda m, a: a.is_nan)
elementwise("spirv.IsInf", CLASSIFYING)(lambda m, a: a.is_infinite)
elementwise("spirv.IsFinite", CLASSIFYING, since=22)(lambda m, a: ~(a.is_nan | a.is_infinite))
elementwise("spirv.IsNormal", CLASSIFYING, since=24)(float_rules.is_normal)


def _quantifier_typing(op: Operation) -> None:
    require_same(I1, require_vector(op.operands[0].type).element, op.type)


_QUANTIFIER = checked(Form("$0 $attrs : $T0", _quantifier_typing, 1, infer=lambda op: [I1]))


@dialect.op("spirv.All", _QUANTIFIER, since=24)
def all_(m: Machine, lanes: Lanes) -> Lanes:
    return (combine(m, lambda m, *bits: all_of(bits), I1, *lanes),)


@dialect.op("spirv.Any", _QUANTIFIER, since=24)
def any_(m: Machine, lanes: Lanes) -> Lanes:
    return (combine(m, lambda m, *bits: any_of(bits), I1, *lanes),)


_ORDERINGS = {
    "LessThan": "lt",
    "LessThanEqual": "le",
    "GreaterThan": "gt",
    "GreaterThanEqual": "ge",
}
_EQUALITIES = {"Equal": "eq", "NotEqual": "ne"}

_INTEGER_PREDICATES = {
    **{f"I{name}": word for name, word in _EQUALITIES.items()},
    **{f"{sign}{name}": sign.lower() + word for name, word in _ORDERINGS.items() for sign in "SU"},
}
_FLOAT_PREDICATES = {
    "Ordered": "ord",
    "Unordered": "uno",
    **{
        f"F{order}{name}": order[0].lower() + word
        for name, word in (_EQUALITIES | _ORDERINGS).items()
        for order in ("Ord", "Unord")
    },
}


def _comparison(name: str, form: Form, compare: Callable[[Any, Any], Term]) -> None:
    elementwise(f"spirv.{name}", form)(lambda m, a, b: compare(a, b))


for _name, _word in _INTEGER_PREDICATES.items():
    _comparison(_name, predicate(2, is_integer), integer_rules.COMPARISONS[_word])
for _name, _word in _FLOAT_PREDICATES.items():
    _comparison(_name, predicate(2, is_float), float_rules.COMPARISONS[_word])


def _select_typing(op: Operation) -> None:
    condition, *arms = op.operand_types
    require_same(op.type, *arms)
    fits = condition in (I1, with_element(op.type, I1))
    require(fits, f"cannot choose a {op.type} by a {condition}")


_SELECT = checked(Form("$0, $1, $2 $attrs : $T0, $R", _select_typing, 3))


dialect.op(
    "spirv.Select",
    _SELECT,
    since=24,
    also=[
        Spelling("spirv.Select", _SELECT.template, 16, 23, gives_no_aggregate),
        Spelling("spv.Select", _SELECT.template, until=15, when=gives_no_aggregate),
    ],
)(moves.select)
