"""Atomics. With one invocation each loads, operates and stores, and gives the old value."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from verify.dialects import float_rules, integer_rules
from verify.dialects.forms import is_float, is_signless, require_same
from verify.dialects.memref.forms import accessed
from verify.dialects.regions import YIELD_ONE
from verify.ir.attributes import Attribute, spell
from verify.ir.errors import Unspellable, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Keyword
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.semantics.allocations import frozen
from verify.semantics.control import yield_
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.packing import bitwise
from verify.semantics.scalars import Rule, combine
from verify.semantics.views import View, index_in

dialect = Dialect()
op = dialect.op

ON_INTEGERS: dict[str, Rule] = {
    "addi": lambda m, a, b: a + b,
    "muli": lambda m, a, b: a * b,
    "andi": lambda m, a, b: a & b,
    "ori": lambda m, a, b: a | b,
    "xori": lambda m, a, b: a ^ b,
    "maxs": integer_rules.maxs,
    "maxu": integer_rules.maxu,
    "mins": integer_rules.mins,
    "minu": integer_rules.minu,
}
ON_FLOATS: dict[str, Rule] = {
    "addf": lambda m, a, b: a + b,
    "mulf": lambda m, a, b: a * b,
    "maximumf": float_rules.maximum,
    "minimumf": float_rules.minimum,
    "maxnumf": float_rules.maxnum,
    "minnumf": float_rules.minnum,
}
_RULES = ON_INTEGERS | ON_FLOATS

_SORTED_SINCE = 22
_OLD_ORDER = (
    *("addf", "addi", "assign", "maximumf", "maxs", "maxu", "minimumf", "mins", "minu"),
    *("mulf", "muli", "ori", "andi", "maxnumf", "minnumf"),
)
_NEW_ORDER = tuple(sorted((*_RULES, "assign")))
_BEFORE_18 = {"maximumf": "maxf", "minimumf": "minf"}
_SINCE = {"ori": 14, "andi": 14, "maxnumf": 18, "minnumf": 18, "xori": 22}


@dataclass(frozen=True)
class RmwKind(Keyword):
    """Generic syntax gives its number, which is read as version 22 counts."""

    cases: tuple[str, ...] = _NEW_ORDER

    def decode(self, written: Attribute) -> str:
        renamed = (new for new, old in _BEFORE_18.items() if old == written)
        return super().decode(next(renamed, written))

    def encode(self, value: Any, version: int) -> str:
        self._require(value, version)
        return f"{(self.cases if version >= _SORTED_SINCE else _OLD_ORDER).index(value)} : i64"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> str:
        return self.decode(reader.name())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        self._require(value, version)
        word = _BEFORE_18.get(value, value) if version < 18 else value
        return spell(word) if version < 14 else word

    def _require(self, value: str, version: int) -> None:
        if version < _SINCE.get(value, 0):
            raise Unspellable(f"the atomic kind {value}")


_NUMBERED = re.compile(
    r'("(?:memref|std)\.atomic_rmw"[^\n]*?\bkind = |\breductions = \[)(\d++(?:, \d++)*+)'
)


def renumbered(text: str, version: int) -> str:
    """What a version printed, with the kinds in its generic syntax as they are read."""

    def new(found: re.Match[str]) -> str:
        kinds = (_OLD_ORDER[int(number)] for number in found[2].split(","))
        return found[1] + ", ".join(str(_NEW_ORDER.index(kind)) for kind in kinds)

    has_kinds = 'atomic_rmw"' in text or '"affine.parallel"' in text
    return _NUMBERED.sub(new, text) if version < _SORTED_SINCE and has_kinds else text


def _rmw_typing(op: Operation) -> None:
    require_same(op.type, op.operands[0].type, accessed(op, 1))
    kinds = ON_FLOATS if is_float(op.type) else ON_INTEGERS if is_signless(op.type) else None
    require(kinds and op["kind"] in (*kinds, "assign"), f"cannot '{op['kind']}' a {op.type}")


_RMW = Form(
    "$kind $0, $1[$*] $attrs : ($T0, $T1) -> $R", _rmw_typing, ANY_COUNT[2:], 1, (RmwKind("kind"),)
)


@op("memref.atomic_rmw", _RMW, was=[("atomic_rmw", 13)])
def atomic_rmw(m: Machine, value: Lanes, view: View, *operands: Lanes) -> Lanes:
    index, kind = index_in(m, operands), m["kind"]
    old = view.load(m, index)
    if kind in ("andi", "ori") and not m.is_source:
        new = bitwise(m, old, value, clears=kind == "andi")
    else:
        new = value if kind == "assign" else (combine(m, _RULES[kind], m.op.type, *old, *value),)
    view.store(m, index, new)
    return old


def _generic_typing(op: Operation) -> None:
    body = op.regions[0].entry
    given, yielded = body.arguments, body.ops[-1].operands
    require(len(given) == 1, "needs a region with one argument")
    require_same(op.type, accessed(op, 0), given[0].type, yielded[0].type)


_GENERIC = Form(
    "$0[$*] : $T0 $B $attrs",
    _generic_typing,
    ANY_COUNT[1:],
    infer=lambda op: [accessed(op, 0)],
    regions=1,
    ends_with=("memref.atomic_yield",),
)


@op("memref.generic_atomic_rmw", _GENERIC, was=[("generic_atomic_rmw", 13)])
def generic_atomic_rmw(m: Machine, view: View, *operands: Lanes) -> Lanes:
    index = index_in(m, operands)
    old = view.load(m, index)
    # This is how a target sets some bits of an element, and the others may be unwritten.
    [new] = m.run(m.op.regions[0], old if m.is_source else frozen(m, old))
    view.store(m, index, new)
    return old


op("memref.atomic_yield", YIELD_ONE, was=[("atomic_yield", 13)])(yield_)
