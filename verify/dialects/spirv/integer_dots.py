"""The integer dot products."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

from verify.dialects.forms import operand_list, require_kind, require_same
from verify.dialects.spirv.forms import (
    checked,
    is_integer,
    is_unsigned,
    new_dialect,
    require_scalar_integers,
)
from verify.ir.attributes import storage_width
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Keyword
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Form
from verify.ir.types import VectorType, element_of, lane_count
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned, combine, poison_if
from verify.terms.term import Term, any_of, ite

dialect = new_dialect()

Extension = Callable[[Term, int], Term]
_HEADROOM = 6  # Bits for a sign, and for the carries of 16 products and an accumulator.


class _Packing(Keyword):
    """`, <PackedVectorFormat4x8Bit>` after the operands."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> str | None:
        if not reader.accept(","):
            return None
        reader.accept(self.mnemonic)
        return self.decode(" ".join(reader.enclosed("<", reader.name)))

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return f", <{value}>" if value else ""


FORMAT = _Packing(
    "format", None, cases=("PackedVectorFormat4x8Bit",), mnemonic="#spirv.packed_vector_format"
)


def _typing(extensions: tuple[Extension, Extension], op: Operation) -> None:
    first, second, *accumulator = op.operand_types
    require_same(first, second)
    require_kind(first, is_integer)
    require_same(op.type, *accumulator)
    require_scalar_integers(op.type)
    require_kind(op.type, is_unsigned if extensions[0] is Term.zext else is_integer)
    width = lane_count(first) * storage_width(element_of(first))
    if isinstance(first, VectorType):
        require(not op["format"], "takes a format only for packed scalars")
        require_kind(second, is_unsigned if extensions[1] is Term.zext else is_integer)
    else:
        require(op["format"] and width == 32, "needs vectors, or 32-bit scalars and a format")
    require(width <= storage_width(op.type), f"has a result narrower than {first}")


def _form(count: int, extensions: tuple[Extension, Extension]) -> Form:
    operands = operand_list(count)
    older = ((f"{operands} $attrs : $F", 16),)
    template = f"{operands}$format $attrs : $T0 -> $R"
    typing = partial(_typing, extensions)
    return checked(Form(template, typing, count, attributes=(FORMAT,), older=older))


def _products(
    m: Machine, factors: Sequence[Term], extensions: tuple[Extension, Extension], width: int
) -> list[Term]:
    if m["format"]:
        factors = [packed.extract(low, 8) for packed in factors for low in range(0, 32, 8)]
    count, (first, second) = len(factors) // 2, extensions
    pairs = zip(factors[:count], factors[count:], strict=True)
    return [first(a, width) * second(b, width) for a, b in pairs]


def _saturating_sum(products: Sequence[Term], accumulator: Term, *, signed: bool) -> Poisoned:
    """Only the accumulation saturates. The result is undefined if a sum before it can overflow."""
    zero, width = products[0].like(0), accumulator.width
    lowest = zero.like(-(1 << width - 1) if signed else 0)
    highest = zero.like((1 << width - signed) - 1)
    gains = reduce(Term.__add__, (ite(x.is_negative, zero, x) for x in products))
    losses = reduce(Term.__add__, (ite(x.is_negative, x, zero) for x in products))
    total = reduce(Term.__add__, products) + (Term.sext if signed else Term.zext)(
        accumulator, zero.width
    )
    clamped = ite(total.slt(lowest), lowest, ite(total.sgt(highest), highest, total))
    return poison_if(any_of((gains.sgt(highest), losses.slt(lowest))), clamped.extract(0, width))


def _define(name: str, first: Extension, second: Extension) -> None:
    def wrapping(m: Machine, *factors: Term) -> Term:
        return reduce(Term.__add__, _products(m, factors, (first, second), m.width(m.op.type)))

    def saturating(m: Machine, *operands: Term) -> Poisoned:
        *factors, accumulator = operands
        products = _products(m, factors, (first, second), accumulator.width + _HEADROOM)
        return _saturating_sum(products, accumulator, signed=first is Term.sext)

    def meaning(m: Machine, *operands: Lanes) -> Lanes:
        rule = wrapping if len(operands) == 2 else saturating
        return (combine(m, rule, m.op.type, *(lane for lanes in operands for lane in lanes)),)

    dialect.op(name, _form(2, (first, second)), since=16)(meaning)
    dialect.op(f"{name}AccSat", _form(3, (first, second)), since=16)(meaning)


_define("spirv.SDot", Term.sext, Term.sext)
_define("spirv.SUDot", Term.sext, Term.zext)
_define("spirv.UDot", Term.zext, Term.zext)
