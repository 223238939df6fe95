"""Whether a target differs in more than names, locations, the order of constants and dead ops."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

from verify.ir.errors import Unspellable
from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Function, Operation, Placed, Region, Value
from verify.ir.text.anonymous import anonymous
from verify.ir.text.syntax import OpTable
from verify.ir.traits import PURE
from verify.rewriters.program import Program
from verify.semantics.definition import OpDef

_found_alike: WeakKeyDictionary[Function, ref[Function]] = WeakKeyDictionary()
"""For each callee, the target that it last agreed with: its other callers need not look again."""


def changed(source: Placed, target: Placed, renamed: Mapping[str, str] | None = None) -> bool:
    """In the two functions themselves, ops that are `renamed` count under their other names."""
    ours, theirs = source.with_callees(), target.with_callees()
    if len(ours) != len(theirs) or _differ(source, target, renamed or {}):
        return True
    for a, b in zip(ours[1:], theirs[1:], strict=True):
        if a not in _found_alike or _found_alike[a]() is not b:
            if _differ(Placed(a, source.modules), Placed(b, target.modules), {}):
                return True
            _found_alike[a] = ref(b)
    return False


def changed_from_sent(program: Program, target: Placed, version: int) -> bool:
    """A version that lacks an op was sent another, which is no work of its passes."""
    source = program.placed
    if target.function.kind != source.function.kind:
        return True
    names = {op.name for op in source.walk()}
    lenders = {x: lender for x in names if (lender := _lender(program.table, x, version))}
    is_plain = not source.function.callees and all(x.is_synonym for x in lenders.values())
    if is_plain or not lenders:
        return changed(source, target, {name: lender.name for name, lender in lenders.items()})
    if not changed(source, target):
        return False
    try:
        sent = program.text(version)
    except Unspellable:  # Then the rewriter took it as it is.
        return True
    return changed(Program.read(sent, program.table).placed, target)


class _Lender(NamedTuple):
    """The op that another is sent as. A synonym reads back with nothing new but its name."""

    name: str
    is_synonym: bool


@lru_cache(maxsize=4096)
def _lender(table: OpTable[OpDef], name: str, version: int) -> _Lender | None:
    op = table.ops.get(name)
    spellings = [x for x in op.spellings if x.since <= version <= x.until] if op else []
    borrowed = next((x for x in spellings if x.borrowed), None)
    if not (op and borrowed):
        return None
    other = table.ops.get(borrowed.name)
    is_always = borrowed is spellings[0] and not borrowed.when
    is_alike = other and (other.traits, other.results) == (op.traits, op.results)
    has_more = not other or other.attributes or op.attributes or op.regions or not op.operands
    return _Lender(borrowed.name, bool(is_always and is_alike and not has_more))


def _differ(before: Placed, after: Placed, renamed: Mapping[str, str]) -> bool:
    source, target = before.function, after.function
    if _signature(source) != _signature(target):
        return True
    if source.verbatim or target.verbatim:  # Their ops do not say all.
        return anonymous(source.verbatim or "") != anonymous(target.verbatim or "")
    ours, theirs = (_Essence(each, renamed).of(each.function.body) for each in (before, after))
    return any(a != b for a, b in zip_longest(ours, theirs))


def _signature(function: Function) -> object:
    arguments = [argument.type for argument in function.arguments]
    return function.kind, arguments, function.result_types, function.attributes


def _is_constant(op: Operation) -> bool:
    return not (op.operands or op.regions) and op.traits >= PURE and len(op.results) == 1


class _Essence:
    """The live ops of a function, with numbers for names, and each constant where it is used."""

    def __init__(self, placed: Placed, renamed: Mapping[str, str]) -> None:
        self._renamed = renamed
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
        name = self._renamed.get(op.name, op.name)
        return name, attributes, op.unread, values, blocks, len(op.regions), self._callee(op)

    def _callee(self, op: Operation) -> int | None:
        return self._numbers.setdefault(op.callee, len(self._numbers)) if op.callee else None

    def _named(self, value: Value) -> object:
        if op := self._constants.get(value):
            return op.name, op.attributes, op.unread, value.type
        return self._numbers.setdefault(value, len(self._numbers)), value.type
