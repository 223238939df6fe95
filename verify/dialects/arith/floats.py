"""Float arithmetic and comparisons."""

from dataclasses import replace

from verify.dialects import float_rules, rounding
from verify.dialects.arith.forms import comparison, new_dialect
from verify.dialects.forms import (
    FASTMATH,
    is_float,
    predicate,
    same_type,
)
from verify.dialects.rounding import ROUNDING
from verify.semantics.machine import Machine
from verify.semantics.scalars import Heeding
from verify.terms.floats import Float
from verify.terms.term import Term

dialect = new_dialect()
elementwise = dialect.elementwise

UNARY, FLOAT = (same_type(count, is_float).having(FASTMATH) for count in (1, 2))
ROUNDED = same_type(2, is_float).having(replace(ROUNDING, since=24), FASTMATH)

elementwise("arith.negf", UNARY)(lambda m, a: -a)
elementwise("arith.addf", ROUNDED)(rounding.add)
elementwise("arith.subf", ROUNDED)(lambda m, a, b: rounding.add(m, a, -b))
elementwise("arith.mulf", ROUNDED)(rounding.multiply)
elementwise("arith.divf", ROUNDED)(rounding.divide)
elementwise("arith.maximumf", FLOAT, since=14, was=[("arith.maxf", 17)])(float_rules.maximum)
elementwise("arith.minimumf", FLOAT, since=14, was=[("arith.minf", 17)])(float_rules.minimum)
elementwise("arith.maxnumf", FLOAT, since=18)(float_rules.maxnum)
elementwise("arith.minnumf", FLOAT, since=18)(float_rules.minnum)
elementwise("arith.maximumnumf", FLOAT, since=24)(Heeding("nsz", float_rules.maximumnum))
elementwise("arith.minimumnumf", FLOAT, since=24)(Heeding("nsz", float_rules.minimumnum))
elementwise("arith.remf", FLOAT)(lambda m, a, b: a.apply("fmod", b))


@elementwise("arith.flush_denormals", UNARY, since=24)
def flush_denormals(m: Machine, a: Float) -> Float:
    zero = a.like(-0.0).where(a.lt(0.0), 0.0)
    return zero.where(~a.is_zero & abs(a).lt(float_rules.smallest_normal(m)), a)


_FLOAT_PREDICATE = predicate(2, is_float).having(replace(FASTMATH, since=18))


@elementwise("arith.cmpf", comparison(_FLOAT_PREDICATE, float_rules.COMPARISONS))
def cmpf(m: Machine, a: Float, b: Float) -> Term:
    return float_rules.COMPARISONS[m["predicate"]](a, b)
