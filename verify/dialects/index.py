"""The `index` dialect: arithmetic at the target's index width."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from verify.dialects import integer_rules as rules
from verify.dialects.arith import moves
from verify.dialects.forms import require_same
from verify.ir.attributes import Constant
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import DenseElements, Keyword
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE
from verify.ir.types import I1, INDEX, IntType, Type
from verify.records import frozen
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.terms.term import Term

dialect = Dialect(traits=PURE)
op, elementwise = partial(dialect.op, since=16), partial(dialect.elementwise, since=16)


@frozen
class _BareIndex(DenseElements):
    """`index.constant` writes its number without the type."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Constant:
        number = reader.integer()
        require(-(2**63) <= number < 2**64, f"cannot hold {number} in an index")
        return Constant(INDEX, (number % 2**64,))

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return str(value.signed)


class _Predicate(Keyword):
    def encode(self, value: Any, version: int) -> str:
        return f"#index<cmp_predicate {value}>"


def _form(template: str, operands: int, result: Type, *attributes: Any) -> Form:
    def typing(op: Operation) -> None:
        require_same(INDEX, *op.operand_types)
        require_same(result, op.type)
        if "value" in op.attributes:
            require_same(result, op["value"].type)

    return Form(template, typing, operands, 1, attributes, lambda op: [result])


op("index.constant", _form("$attrs $value", 0, INDEX, _BareIndex("value")))(moves.constant)
op("index.bool.constant", _form("$attrs $value", 0, I1, DenseElements("value")))(moves.constant)


@op("index.sizeof", _form("$attrs", 0, INDEX))
def sizeof(m: Machine) -> Lanes:
    return (Lane(m.index(m.setup.index_width)),)


_BINARY = _form("$0, $1 $attrs", 2, INDEX)

elementwise("index.add", _BINARY)(lambda m, a, b: a + b)
elementwise("index.sub", _BINARY)(lambda m, a, b: a - b)
elementwise("index.mul", _BINARY)(lambda m, a, b: a * b)
elementwise("index.and", _BINARY)(lambda m, a, b: a & b)
elementwise("index.or", _BINARY)(lambda m, a, b: a | b)
elementwise("index.xor", _BINARY)(lambda m, a, b: a ^ b)
elementwise("index.shl", _BINARY)(lambda m, a, b: rules.shift(Term.__lshift__, a, b))
elementwise("index.shrs", _BINARY)(lambda m, a, b: rules.shift(Term.ashr, a, b))
elementwise("index.shru", _BINARY)(lambda m, a, b: rules.shift(Term.lshr, a, b))
elementwise("index.divs", _BINARY)(rules.divs)
elementwise("index.divu", _BINARY)(rules.divu)
elementwise("index.rems", _BINARY)(rules.rems)
elementwise("index.remu", _BINARY)(rules.remu)
elementwise("index.ceildivs", _BINARY)(rules.ceildivs)
elementwise("index.ceildivu", _BINARY)(rules.ceildivu)
elementwise("index.floordivs", _BINARY)(rules.floordivs)
elementwise("index.maxs", _BINARY)(rules.maxs)
elementwise("index.maxu", _BINARY)(rules.maxu)
elementwise("index.mins", _BINARY)(rules.mins)
elementwise("index.minu", _BINARY)(rules.minu)

_PREDICATE = _Predicate("predicate", keys=("pred",), cases=tuple(rules.COMPARISONS))
elementwise("index.cmp", _form("$predicate($0, $1) $attrs", 2, I1, _PREDICATE))(rules.compare)


def _cast_typing(op: Operation) -> None:
    types = (*op.operand_types, op.type)
    fits = INDEX in types and any(isinstance(type, IntType) for type in types)
    require(fits, f"cannot cast {types[0]} to {types[1]}")


_CAST = Form("$0 $attrs : $T0 to $R", _cast_typing, 1)
elementwise("index.casts", _CAST)(rules.sign_extend)
elementwise("index.castu", _CAST)(rules.zero_extend)
