"""Another element or shape wherever a program has one, with attributes that follow."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from math import isfinite
from typing import Any

from verify.ir.attributes import Constant, float_bits, float_value, storage_width, to_signed
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import SEGMENTS, Operation
from verify.ir.text.syntax import OpTable
from verify.ir.types import (
    DYNAMIC,
    ArrayType,
    ComplexType,
    FloatType,
    MemRefType,
    PointerType,
    RuntimeArrayType,
    Shaped,
    StructType,
    Type,
    lane_count,
    lane_types,
)
from verify.semantics.definition import OpDef

Shape = tuple[int, ...]
_Container = Shaped | ComplexType | ArrayType | RuntimeArrayType | PointerType

_MAX_FITS = 60


@dataclass(frozen=True)
class Retyping:
    """Of a type, a shape, or the size of any axis. The shape None leaves only the element."""

    old: Type | Shape | int
    new: Any

    def of(self, type: Type) -> Type:
        if type == self.old:
            return self.new
        if isinstance(type, StructType):
            return replace(type, members=tuple(map(self.of, type.members)))
        if isinstance(type, _Container):
            type = replace(type, element=self.of(type.element))
        if not isinstance(type, Shaped):
            return type
        shape = tuple(self.new if size == self.old else size for size in type.shape)
        shape = self.new if shape == self.old else shape
        if shape is None:
            return type if isinstance(type, MemRefType) else type.element
        is_tied = getattr(type, "layout", None) or getattr(type, "scalable", None)
        return type if is_tied and len(shape) != len(type.shape) else replace(type, shape=shape)

    def lists(self, items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
        """What a list of sizes, positions, lanes or operands may have to become."""
        old, new = self.old, self.new
        if isinstance(old, int):
            old, new = (old,), (new,)
        if not (isinstance(old, tuple) and isinstance(new, tuple)) or len(new) > len(old):
            return
        if len(new) < len(old):
            yield from ((*items[:n], *items[n + 1 :]) for n in range(len(items)))
            if all(isinstance(item, int) for item in items):
                yield tuple(item - 1 for item in items if item)  # A permutation.
            return
        for before, after in zip(old, new, strict=True):
            if before != after != DYNAMIC:
                yield items[:after]
                if all(isinstance(item, int) for item in items):
                    yield tuple(after if item == before else item for item in items)
                    for most, kept in product((after - 1, 2 * after - 1), (items, items[:after])):
                        yield tuple(min(item, most) for item in kept)


def fitted(op: Operation, retypings: Sequence[Retyping], table: OpTable[OpDef]) -> Operation:
    """The op, whose values have new types, with the first attributes that its typing rule takes."""
    if op.unmodelled:
        return op
    options: list[list[Any]] = []
    for name, value in (*op.attributes.items(), ("", op.operands)):
        forms: list[Any] = [value]
        for retyping in retypings if name != SEGMENTS else ():
            if isinstance(value, Constant):
                forms = [converted(forms[0], retyping.of(forms[0].type))]
            elif type(value) is tuple:
                forms += [each for form in forms[:4] for each in retyping.lists(form)]
        options.append(list(dict.fromkeys(forms)) if forms[1:] else forms)
    for *attributes, operands in islice(product(*options), _MAX_FITS):
        named = dict(zip(op.attributes, attributes, strict=True))
        tried = replace(op, operands=operands, attributes=named)
        with suppress(IllTyped, Unsupported):
            table.ops[op.name].check(tried)
            return tried
    raise IllTyped(f"{op.name} does not take these types")


def converted(constant: Constant, type: Type) -> Constant:
    if type == constant.type:
        return constant
    before, after = (lane_types(each)[:1] for each in (constant.type, type))
    if not (before and after and constant.lanes):
        raise IllTyped("an empty constant has no other type")
    count = lane_count(type) if constant.lanes[1:] else 1  # A splat stays one.
    lanes = (constant.lanes * count)[:count]
    return Constant(type, tuple(_scalar(bits, before[0], after[0]) for bits in lanes))


def _scalar(bits: int, before: Type, after: Type) -> int:
    """The same number, but the ends of an integer's range stay the ends."""
    if before == after:
        return bits
    if isinstance(before, FloatType):
        number = float_value(bits, before)
        if isinstance(after, FloatType):
            return float_bits(number, after)
        return (int(number) if isfinite(number) else 1) % (1 << storage_width(after))
    old, new = storage_width(before), storage_width(after)
    if isinstance(after, FloatType):
        return float_bits(to_signed(bits, old), after)
    ends = {1 << old - 1: 1 << new - 1, (1 << old - 1) - 1: (1 << new - 1) - 1} if old > 2 else {}
    return ends.get(bits, to_signed(bits, old) % (1 << new))
