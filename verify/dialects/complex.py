"""The ops of the `complex` dialect that build a number and take it apart."""

from dataclasses import replace
from typing import Any

from verify.dialects.arith import moves
from verify.dialects.forms import FASTMATH, is_float, require_same
from verify.ir.attributes import Attribute, Constant, spell
from verify.ir.errors import IllTyped, require
from verify.ir.program import Operation
from verify.ir.text.syntax import Attr, Form
from verify.ir.traits import PURE
from verify.ir.types import ComplexType, FloatType, IntType, Type
from verify.records import frozen
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.scalars import combine

dialect = Dialect(traits=PURE)


@frozen
class _Pair(Attr):
    """`[re : T, im : T]`, as a `Constant` of type `complex<T>`."""

    def decode(self, written: Attribute) -> Constant:
        match written:
            case (Constant(FloatType() | IntType() as type, real), Constant(other, imaginary)):
                require_same(type, other)
                return Constant(ComplexType(type), real + imaginary)
        raise IllTyped(f"'{self.name}' must be an array of two numbers")

    def encode(self, value: Any, version: int) -> str:
        return spell(tuple(Constant(value.type.element, (bits,)) for bits in value.lanes))


def _part(type: Type) -> Type:
    if not isinstance(type, ComplexType):
        raise IllTyped(f"needs a complex type, not {type}")
    require(is_float(type.element), f"does not take the type {type}")
    return type.element


_CONSTANT = Form(
    "$value $attrs : $R",
    lambda op: require_same(op.type, op["value"].type),
    0,
    attributes=(_Pair("value"),),
)
_CREATE = Form("$0, $1 $attrs : $R", lambda op: require_same(_part(op.type), *op.operand_types), 2)


def _infer_part(op: Operation) -> list[Type]:
    return [_part(op.operands[0].type)]


_PART = Form(
    "$0 $attrs : $T0", lambda op: require_same(op.type, *_infer_part(op)), 1, infer=_infer_part
).having(replace(FASTMATH, since=18))


dialect.op("complex.constant", _CONSTANT, since=14)(moves.constant)


@dialect.op("complex.create", _CREATE)
def create(m: Machine, real: Lanes, imaginary: Lanes) -> Lanes:
    return real + imaginary


def _take(m: Machine, number: Lanes, position: int) -> Lanes:
    lane = number[position]
    return (combine(m, lambda m, part: part, m.op.type, lane) if m["fastmath"] else lane,)


dialect.op("complex.re", _PART)(lambda m, number: _take(m, number, 0))
dialect.op("complex.im", _PART)(lambda m, number: _take(m, number, 1))
