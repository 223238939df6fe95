"""Float arithmetic."""

from functools import reduce

from verify.dialects import forms
from verify.dialects.float_rules import in_domain
from verify.dialects.forms import require_kind, require_same
from verify.dialects.spirv.forms import checked, is_float, new_dialect, require_vector, same_type
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.ordering import in_any_order
from verify.semantics.scalars import Poisoned, combine
from verify.terms.floats import Float

dialect = new_dialect()
elementwise = dialect.elementwise

UNARY, BINARY, TERNARY = (same_type(count, is_float) for count in (1, 2, 3))

elementwise("spirv.FNegate", UNARY)(lambda m, a: -a)
elementwise("spirv.FAdd", BINARY)(lambda m, a, b: a + b)
elementwise("spirv.FSub", BINARY)(lambda m, a, b: a - b)
elementwise("spirv.FMul", BINARY)(lambda m, a, b: a * b)
elementwise("spirv.FDiv", BINARY)(lambda m, a, b: a / b)
elementwise("spirv.FRem", BINARY)(lambda m, a, b: in_domain(m, b.is_zero, a.apply("fmod", b)))


@elementwise("spirv.FMod", BINARY)
def fmod(m: Machine, a: Float, b: Float) -> Float | Poisoned:
    """A result that is not zero takes the divisor's sign. A zero may have either."""
    rest = a.apply("fmod", b)
    zero = (-rest).where(m.choose("zero", 1, rest.value), rest)
    moved = (rest + b).where(rest.lt(0.0) ^ b.lt(0.0), rest)
    return in_domain(m, b.is_zero, zero.where(rest.is_zero, moved))


def _scaling_typing(op: Operation) -> None:
    vector, scalar = op.operand_types
    require_same(op.type, vector)
    require_same(require_vector(vector).element, scalar)
    require_kind(scalar, is_float)


_SCALING = checked(Form("$0, $1 $attrs : $F", _scaling_typing, 2))
elementwise("spirv.VectorTimesScalar", _SCALING, since=15)(lambda m, a, b: a * b)


def _dot_typing(op: Operation) -> None:
    require_same(*op.operand_types)
    require_same(require_vector(op.operands[0].type).element, op.type)
    require_kind(op.type, forms.is_float)


def _sum_of_products(m: Machine, *factors: Float) -> Float:
    """Dot has no fixed order. Without the assumption, a target answers for two of them."""
    count = len(factors) // 2
    products = [a * b for a, b in zip(factors[:count], factors[count:], strict=True)]
    if count == 2 or m.assumes("reduction-order"):
        return in_any_order(m, "fadd", products)
    total = in_any_order(m, "fadd", products) if m.is_source else reduce(Float.__add__, products)
    backwards = reduce(Float.__add__, reversed(products))
    return backwards.where(m.choose("order", 1, backwards.value), total)


@dialect.op("spirv.Dot", checked(Form("$0, $1 $attrs : $T0 -> $R", _dot_typing, 2)), since=18)
def dot(m: Machine, a: Lanes, b: Lanes) -> Lanes:
    return (combine(m, _sum_of_products, m.op.type, *a, *b),)
