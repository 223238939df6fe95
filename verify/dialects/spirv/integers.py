"""Integer arithmetic."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from verify.dialects import integer_rules
from verify.dialects.forms import Kind, require_kind, require_same
from verify.dialects.integer_rules import Binary, full_product, wraps
from verify.dialects.spirv.forms import checked, is_integer, is_unsigned, new_dialect, same_type
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Switch
from verify.ir.text.syntax import Form
from verify.ir.types import StructType, element_of
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, Rule, apply, lanewise, poison_if
from verify.terms.term import FALSE, Term, any_of, ite

dialect = new_dialect()
elementwise = dialect.elementwise

NO_SIGNED_WRAP = Switch("no_signed_wrap", since=18)
NO_UNSIGNED_WRAP = Switch("no_unsigned_wrap", since=18)
UNARY, BINARY = same_type(1, is_integer), same_type(2, is_integer)
_UNSIGNED = same_type(2, is_unsigned)


def decorated(form: Form) -> Form:
    return replace(form, attributes=(NO_SIGNED_WRAP, NO_UNSIGNED_WRAP))


def overflow_if(m: Machine, condition: Term, value: Term | Poisoned) -> Term | Poisoned:
    """The specification makes an overflow undefined behaviour. Compilers treat it as poison."""
    if condition is not FALSE and m.assumes("overflow-is-poison"):
        return poison_if(condition, value)
    poisoned = any_of(lane.poison for lane in m.operands)
    if condition is not FALSE or (poisoned is not FALSE and not m.assumes("overflow-is-poison")):
        m.undefined_if(condition | poisoned, "an overflow")
    return value


def unless_wrapping(
    m: Machine, wrapped: Callable[..., Term], value: Term | Poisoned
) -> Term | Poisoned:
    """The value, under the op's decorations. `wrapped` takes the keyword `signed`."""
    promises = ((NO_SIGNED_WRAP, True), (NO_UNSIGNED_WRAP, False))
    broken = [wrapped(signed=signed) for attr, signed in promises if m.op.attributes.get(attr.name)]
    return overflow_if(m, any_of(broken), value) if broken else value


def _wrapping(operation: Binary, m: Machine, a: Term, b: Term) -> Term | Poisoned:
    return unless_wrapping(m, partial(wraps, operation, a, b), operation(a, b))


elementwise("spirv.IAdd", decorated(BINARY))(partial(_wrapping, Term.__add__))
elementwise("spirv.ISub", decorated(BINARY))(partial(_wrapping, Term.__sub__))
elementwise("spirv.IMul", decorated(BINARY))(partial(_wrapping, Term.__mul__))
elementwise("spirv.UDiv", _UNSIGNED)(integer_rules.divu)
elementwise("spirv.SDiv", BINARY)(integer_rules.divs)
elementwise("spirv.UMod", _UNSIGNED)(integer_rules.remu)


@elementwise("spirv.SNegate", replace(UNARY, attributes=(NO_SIGNED_WRAP,)))
def snegate(m: Machine, a: Term) -> Term | Poisoned:
    return _wrapping(Term.__sub__, m, a.like(0), a)


def _remainder(m: Machine, a: Term, b: Term, value: Term) -> Term | Poisoned:
    """Vulkan leaves the result undefined when an operand is negative."""
    negative = a.is_negative | b.is_negative
    return value if negative is FALSE or m.assumes("core-remainder") else poison_if(negative, value)


@elementwise("spirv.SRem", BINARY)
def srem(m: Machine, a: Term, b: Term) -> Term | Poisoned:
    return _remainder(m, a, b, integer_rules.rems(m, a, b))


@elementwise("spirv.SMod", BINARY)
def smod(m: Machine, a: Term, b: Term) -> Term | Poisoned:
    """The result takes the divisor's sign."""
    rest = integer_rules.rems(m, a, b)
    return _remainder(m, a, b, ite(rest.ne(0) & (a.is_negative ^ b.is_negative), rest + b, rest))


def _extended_typing(kind: Kind, op: Operation) -> None:
    require_same(*op.operand_types)
    require_kind(op.operands[0].type, kind)
    require_same(op.type, StructType(op.operand_types))


def _extended(name: str, rule: Rule, kind: Kind = is_unsigned, since: int = 16) -> None:
    """An op whose two results are the members of a struct."""
    form = Form("$attrs $0, $1 : $R", partial(_extended_typing, kind), 2)

    @dialect.op(name, checked(form), since=since)
    def meaning(m: Machine, a: Lanes, b: Lanes) -> Lanes:
        types = [element_of(type) for type in m.op.operand_types]
        low, high = lanewise(m, lambda lanes: apply(m, rule, lanes, types, types), a, b)
        return (*low, *high)


_extended("spirv.IAddCarry", lambda m, a, b: (a + b, (a + b).ult(a).zext(a.width)))
_extended("spirv.ISubBorrow", lambda m, a, b: (a - b, a.ult(b).zext(a.width)), since=15)
_extended("spirv.SMulExtended", lambda m, a, b: full_product(a, b, signed=True), is_integer)
_extended("spirv.UMulExtended", lambda m, a, b: full_product(a, b, signed=False))
