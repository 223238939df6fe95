"""Whether a target differs in more than names, locations, the order of constants and dead ops."""

from collections.abc import Iterator
from itertools import zip_longest
from weakref import WeakKeyDictionary, ref

from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Function, Operation, Placed, Region, Value
from verify.ir.text.anonymous import anonymous
from verify.ir.traits import Trait

_found_alike: WeakKeyDictionary[Function, ref[Function]] = WeakKeyDictionary()
"""For each callee, the target that it last agreed with: its other callers need not look again."""


def changed(source: Placed, target: Placed) -> bool:
    ours, theirs = source.with_callees(), target.with_callees()
    if len(ours) != len(theirs) or _differ(source, target):
        return True
    for a, b in zip(ours[1:], theirs[1:], strict=True):
        if a not in _found_alike or _found_alike[a]() is not b:
            if _differ(Placed(a, source.modules), Placed(b, target.modules)):
                return True
            _found_alike[a] = ref(b)
    return False


def _differ(before: Placed, after: Placed) -> bool:
    source, target = before.function, after.function
    if _signature(source) != _signature(target):
        return True
    if source.verbatim or target.verbatim:  # Their ops do not say all.
        return anonymous(source.verbatim or "") != anonymous(target.verbatim or "")
    ours, theirs = (_Essence(each).of(each.function.body) for each in (before, after))
    return any(a != b for a, b in zip_longest(ours, theirs))


def _signature(function: Function) -> object:
    arguments = [argument.type for argument in function.arguments]
    return function.kind, arguments, function.result_types, function.attributes


def _is_constant(op: Operation) -> bool:
    return not (op.operands or op.regions) and Trait.PURE in op.traits and len(op.results) == 1


class _Essence:
    """The live ops of a function, with numbers for names, and each constant where it is used."""

    def __init__(self, placed: Placed) -> None:
        self._live = needed_ops(placed.function, lambda op: has_effect(op, placed))
        self._constants = {op.results[0]: op for op in self._live if _is_constant(op)}
        self._numbers: dict[Value | str, int] = {}

    def of(self, region: Region) -> Iterator[object]:
        for block in region.blocks:
            yield [self._named(argument) for argument in block.arguments]
            for op in block.ops:
                if op in self._live and not _is_constant(op):
                    yield self._op(op)
                    for inner in op.regions:
                        yield from self.of(inner)
        yield "end"

    def _op(self, op: Operation) -> object:
        attributes = {**op.attributes, "callee": None} if op.callee else op.attributes
        values = [self._named(value) for value in (*op.uses, *op.results)]
        blocks = [successor.block for successor in op.successors]
        return op.name, attributes, op.unread, values, blocks, len(op.regions), self._callee(op)

    def _callee(self, op: Operation) -> int | None:
        return self._numbers.setdefault(op.callee, len(self._numbers)) if op.callee else None

    def _named(self, value: Value) -> object:
        if op := self._constants.get(value):
            return op.name, op.attributes, op.unread, value.type
        return self._numbers.setdefault(value, len(self._numbers)), value.type
