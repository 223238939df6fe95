"""From a linear index to coordinates, and back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from typing import Any

from verify.dialects.affine.expressions import (
    Checked,
    exact,
    floordiv,
    greatest,
    least,
    mod,
    number,
)
from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import require_same
from verify.ir.affine import Binary, Dim, Expression
from verify.ir.attributes import Attribute, Constant
from verify.ir.errors import Unspellable, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers, Mixed, Switch
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import PURE
from verify.ir.types import DYNAMIC, I1, INDEX, TensorType, element_of
from verify.records import frozen
from verify.semantics.machine import Machine
from verify.semantics.scalars import Poisoned
from verify.terms.term import FALSE, Term, any_of

dialect = ChangingDialect(traits=PURE)
_LATER = {23: lambda op: op.type != INDEX}


@frozen
class _Disjoint(Switch):
    def decode(self, written: Attribute) -> bool:
        is_boolean = isinstance(written, Constant) and written.type == I1
        return written != Constant(I1, (0,)) if is_boolean else super().decode(written)


@frozen
class _Basis(Integers):
    """`(4, %n)`. Before version 20 every size is an operand, and generic syntax lacks it."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> tuple[int, ...]:
        return Mixed(self.name).read_between("(", reader, take_operand)

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        sizes = (
            operands if value is None else (next(operands) if n == DYNAMIC else n for n in value)
        )
        if version < 20 and set(value or ()) - {DYNAMIC}:
            raise Unspellable("a static basis")
        return f"({', '.join(map(str, sizes))})"


_BASIS = _Basis("basis", keys=("static_basis",), dense_since=16)


def _basis(op: Operation) -> tuple[int, ...]:
    return (DYNAMIC,) * len(op.operands[1:]) if op["basis"] is None else tuple(op["basis"])


def _require_basis(op: Operation, coordinates: int, others: int) -> None:
    """`others` operands come before the dynamic sizes."""
    basis, types = _basis(op), op.operand_types
    require(len(basis) in (coordinates - 1, coordinates), "needs a size for each inner coordinate")
    require(basis.count(DYNAMIC) == len(types) - others, "needs an operand for each dynamic size")
    require_same(INDEX, element_of(op.type), *types[others:])
    require_same(*types[:others], *(result.type for result in op.results))
    require(not isinstance(op.type, TensorType), f"does not take the type {op.type}")


def _sizes(m: Machine, dynamic: Sequence[Term]) -> list[Checked]:
    rest = iter(dynamic)
    return [Checked(next(rest)) if size == DYNAMIC else number(m, size) for size in _basis(m.op)]


def _strides(sizes: Sequence[Checked]) -> list[Checked]:
    """For each size, the product of it and those after it."""
    return list(accumulate(reversed(sizes), lambda a, b: a.combined("*", b)))[::-1]


def _past_outer_bound(first: Term, bound: Checked) -> Term:
    """The first coordinate may be negative, unless its bound leaves it only 0."""
    return (first.sge(bound.bits) | first.is_negative & bound.bits.eq(1)) & ~bound.overflowed


def _delinearize_typing(op: Operation) -> None:
    _require_basis(op, len(op.results), 1)
    require(all(size > 0 or size == DYNAMIC for size in _basis(op)), "needs positive sizes")


_DELINEARIZE = Form(
    "$0 into $basis $attrs : $R*",
    _delinearize_typing,
    ANY_COUNT[1:],
    ANY_COUNT[1:],
    (replace(_BASIS, default=None),),
)


@dialect.elementwise("affine.delinearize_index", _DELINEARIZE, since=16, later=_LATER)
def delinearize_index(m: Machine, linear: Term, *dynamic: Term) -> Poisoned | tuple[Poisoned, ...]:
    sizes = _sizes(m, dynamic)
    outer = sizes.pop(0) if len(sizes) == len(m.op.results) else None
    strides = _strides(sizes)
    unknown = any_of(lane.poison for lane in m.operands[1:])
    m.undefined_if(any_of(x.slt(1) for x in dynamic) | unknown, "a size that is below 1, or poison")
    m.undefined_if(any_of(x.overflowed for x in strides), "sizes whose product overflows")
    if outer and strides and m.is_source and outer.overflowed is FALSE:
        # A pass may count on the outer bound too, as when it merges that with the next size.
        m.undefined_if(outer.combined("*", strides[0]).overflowed, "sizes whose product overflows")
    rests = [linear, *(mod(linear, stride.bits) for stride in strides)]
    index = [*(floordiv(x, y.bits) for x, y in zip(rests, strides, strict=False)), rests[-1]]
    outside = _past_outer_bound(index[0], outer) if outer else FALSE
    results = tuple(Poisoned(outside, coordinate) for coordinate in index)
    return results if strides else results[0]


def _coordinates(op: Operation) -> int:
    return len(op.operands) - _basis(op).count(DYNAMIC)


def _linearize_typing(op: Operation) -> None:
    require(_coordinates(op) > 0, "needs a coordinate")
    _require_basis(op, _coordinates(op), _coordinates(op))


def _read_linearize(p: Parser) -> None:
    p.attr("disjoint")
    p.enclosed("[", p.operand)
    p.expect("by")
    p.attr("basis")
    p.dictionary()
    p.expect(":")
    p.results = [p.type()]


def _write_linearize(w: Writer, op: Operation) -> str:
    index, sizes = op.operands[: _coordinates(op)], op.operands[_coordinates(op) :]
    place = f"[{w(index)}] by {w.attr('basis', sizes)}"
    return words(w.attr("disjoint"), place, w.dictionary(*op.attributes), ":", str(op.type))


_LINEARIZE = Form(
    Custom(_read_linearize, _write_linearize),
    _linearize_typing,
    ANY_COUNT[1:],
    attributes=(_BASIS, _Disjoint("disjoint")),
    segments=lambda op: (_coordinates(op), op["basis"].count(DYNAMIC)),
)


@dialect.elementwise("affine.linearize_index", _LINEARIZE, since=20, later=_LATER)
def linearize_index(m: Machine, *operands: Term) -> Poisoned:
    count = _coordinates(m.op)
    index, sizes = operands[:count], _sizes(m, operands[count:])
    outer = sizes.pop(0) if len(sizes) == count else None
    pairs = zip(index, _strides(sizes), strict=False)
    terms = [*(Checked(i).combined("*", stride) for i, stride in pairs), Checked(index[-1])]
    poison = _may_overflow(terms)
    if not m.is_source and poison is not FALSE:
        poison &= ~_fits(m, operands, count)
    if m["disjoint"]:
        for coordinate, size in zip(index[1:], sizes, strict=True):
            poison |= coordinate.is_negative | coordinate.sge(size.bits)
        if outer:
            poison |= _past_outer_bound(index[0], outer) | outer.bits.is_negative
    elif outer and m.is_source:
        # A pass may take the outer size for a bound, though passes also write ones that are not.
        poison |= index[0].sge(outer.bits) & ~outer.overflowed
    return Poisoned(poison, reduce(Term.__add__, (term.bits for term in terms)))


def _may_overflow(terms: Sequence[Checked]) -> Term:
    """In any order of summing: the worst are all that are negative, and all that are not."""
    ups = (Checked(greatest(x.bits, x.bits.like(0)), x.overflowed) for x in terms)
    downs = (Checked(least(x.bits, x.bits.like(0))) for x in terms)
    return any_of(reduce(lambda a, b: a.combined("+", b), side).overflowed for side in (ups, downs))


def _fits(m: Machine, operands: Sequence[Term], count: int) -> Term:
    """Whether the exact linear index does."""
    dynamic = iter(range(count, len(operands)))
    sizes = [Dim(next(dynamic)) if size == DYNAMIC else size for size in m["basis"]]
    total: Expression = Dim(0)
    for axis in range(1, count):
        total = Binary("+", Binary("*", total, sizes[axis - count]), Dim(axis))
    value = exact(total, {Dim(n): operand for n, operand in enumerate(operands)})
    return value.zext(m.setup.index_width).sext(value.width).eq(value)
