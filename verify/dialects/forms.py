"""Forms and typing rules that the built-in dialects share."""

from collections.abc import Callable

from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Flags
from verify.ir.text.syntax import Form
from verify.ir.types import (
    I1,
    INDEX,
    FloatType,
    IntType,
    MemRefType,
    Type,
    element_of,
    with_element,
)
from verify.semantics.machine import Machine

Kind = Callable[[Type], bool]

FASTMATH = Flags(
    "fastmath",
    since=16,
    cases=("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"),
    mnemonic="#arith.fastmath",
    every="fast",
)


def is_float(type: Type) -> bool:
    return isinstance(type, FloatType)


def is_signless(type: Type) -> bool:
    return isinstance(type, IntType) and not type.signedness


def is_integer(type: Type) -> bool:
    """A signless integer, or index."""
    return is_signless(type) or type == INDEX


def require_same(*types: Type) -> None:
    for type in types[1:]:
        if type != types[0]:
            raise IllTyped(f"needs one type, but has {types[0]} and {type}")


def require_kind(type: Type, kind: Kind) -> None:
    """The type, or its element, is of the kind."""
    if not kind(element_of(type)):
        raise IllTyped(f"does not take the type {type}")


def operand_list(count: int) -> str:
    return ", ".join(f"${number}" for number in range(count))


def same_type(count: int, kind: Kind) -> Form:
    """`op %a, %b : T`"""

    def typing(op: Operation) -> None:
        require_same(op.type, *op.operand_types)
        require_kind(op.type, kind)

    return Form(f"{operand_list(count)} $attrs : $R", typing, count)


def predicate(count: int, kind: Kind) -> Form:
    """`op %a, %b : T`, with a boolean for each lane."""

    def infer(op: Operation) -> list[Type]:
        return [with_element(op.operands[0].type, I1)]

    def typing(op: Operation) -> None:
        require_same(*op.operand_types)
        require_kind(op.operands[0].type, kind)
        require_same(op.type, *infer(op))

    return Form(f"{operand_list(count)} $attrs : $T0", typing, count, infer=infer)


def cast(allowed: Callable[[Type, Type], bool]) -> Form:
    """`op %a : T to R`, lane by lane. `allowed` judges the two element types."""

    def typing(op: Operation) -> None:
        [source] = op.operand_types
        if isinstance(source, MemRefType):  # Some casts also take memrefs.
            raise Unsupported(f"{op.name} of a memref")
        same_shape = with_element(source, I1) == with_element(op.type, I1)
        fits = same_shape and allowed(element_of(source), element_of(op.type))
        require(fits, f"cannot cast {source} to {op.type}")

    return Form("$0 $attrs : $T0 to $R", typing, 1)


def result_width(m: Machine) -> int:
    return m.width(element_of(m.op.type))


def result_format(m: Machine) -> FloatType:
    return m.format(element_of(m.op.type))
