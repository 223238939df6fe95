"""Calls, returns, casts between carriers, and `ub.poison`."""

from collections.abc import Sequence
from operator import is_
from typing import Any

from verify.dialects import regions
from verify.ir import traits
from verify.ir.attributes import Attribute, Opaque
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Callee
from verify.ir.text.syntax import ANY_COUNT, Attr, Form, Spelling
from verify.ir.types import TensorType, Type
from verify.semantics import carriers
from verify.semantics.definition import Dialect
from verify.semantics.machine import Cast, Machine
from verify.semantics.recasts import is_reference, poison_reference, recast
from verify.semantics.tensors import Tensor

dialect = Dialect()
op = dialect.op


def any_types(op: Operation) -> None:
    """The reader checks a call against its callee, and a return against its function."""


def _bare(op: Operation) -> bool:
    return not op.operands


RETURN = Form("$attrs $* : $T*", any_types, ANY_COUNT, 0, traits=traits.TERMINATOR)
CALL = Form(
    "$callee($*) $attrs : $F",
    any_types,
    ANY_COUNT,
    ANY_COUNT,
    (Callee("callee"),),
    traits=traits.CALL,
)


@op(
    "func.return",
    RETURN,
    was=[("return", 14)],
    also=[
        Spelling("return", RETURN.template, when=lambda op: not _bare(op)),
        Spelling("return", "$attrs", when=_bare),
        Spelling("func.return", "$attrs", when=_bare),
    ],
)
@op("gpu.return", RETURN, also=[Spelling("gpu.return", "$attrs", when=_bare)])
def return_(m: Machine, *operands: Any) -> list[Any]:
    return []


@op("func.call", CALL, was=[("call", 14)])
def call(m: Machine, *operands: Any) -> list[Any]:
    return m.call(m["callee"], operands)


@op(
    "builtin.unrealized_conversion_cast",
    Form("$* : $T* to $R* $attrs", any_types, ANY_COUNT, ANY_COUNT, traits=traits.PURE),
    was=[("unrealized_conversion_cast", 13)],
    also=[Spelling("builtin.unrealized_conversion_cast", "to $R* $attrs", since=14, when=_bare)],
)
def unrealized_conversion_cast(m: Machine, *operands: Any) -> list[Any]:
    types, results = m.op.operand_types, tuple(result.type for result in m.op.results)
    if types == results:
        return list(operands)
    # A cast back to where a value came from is reconciled away, so the carrier keeps its bits.
    origin = m.record.cast_from.get(m.op.operands)
    # After a join, the operands may come from another trip than the last one that was cast.
    if origin and origin.types == results and all(map(is_, origin.results, operands)):
        return list(origin.operands)
    cast = _cast(m, operands, types, results)
    m.record.cast_from[m.op.results] = Cast(types, operands, cast)
    return cast


def _cast(
    m: Machine, operands: Sequence[Any], types: tuple[Type, ...], results: tuple[Type, ...]
) -> list[Any]:
    try:
        if len(types) == len(results) == 1 and is_reference(types[0]):
            return [recast(m, operands[0], results[0])]
        if any(map(is_reference, types + results)):
            raise IllTyped
        source, carrier = carriers.scalar_types(types), carriers.scalar_types(results)
        lanes = tuple(x for part in map(carriers.flatten, operands, types) for x in part)
        return carriers.unflatten(m, carriers.carry(m, lanes, source, carrier), results)
    except IllTyped:
        listed = [", ".join(map(str, side)) for side in (types, results)]
        raise Unsupported(f"a cast from {listed[0] or 'nothing'} to {listed[1]}") from None


op("ub.unreachable", regions.UNREACHABLE, since=22)(regions.unreachable)


class _PoisonKind(Attr):
    def decode(self, written: Attribute) -> None:
        if written != Opaque("#ub.poison"):
            raise Unsupported(f"poison of the kind {written}")


@op(
    "ub.poison",
    Form(
        "$attrs : $R",
        any_types,
        0,
        attributes=(_PoisonKind("value", default=None),),
        traits=traits.PURE,
    ),
    since=17,
    also=[Spelling("ub.poison", "$attrs <$value> : $R", since=17, when=lambda op: False)],
)
def poison(m: Machine) -> Any:
    type = m.op.type
    if is_reference(type):
        return poison_reference(m, type)
    if isinstance(type, TensorType) and not type.is_static:
        raise Unsupported(f"poison of the type {type}")
    if isinstance(type, TensorType):
        return Tensor.from_lanes(m, type, m.poison(type.element))
    return m.poison(type)
