"""Combining kinds: how each is written, which types it takes, and what it does to lanes."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

from verify.dialects import float_rules, integer_rules
from verify.dialects.forms import is_float
from verify.ir.attributes import Attribute, Opaque, spell
from verify.ir.errors import IllTyped, Unspellable, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Attr
from verify.ir.types import IntType, Type, element_of
from verify.records import frozen
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine
from verify.semantics.ordering import in_any_order
from verify.semantics.scalars import Heeding, Poisoned, Rule, combine, poison_if
from verify.terms.floats import Float
from verify.terms.term import any_of

ARITHMETIC: dict[str, Rule] = {"add": lambda m, a, b: a + b, "mul": lambda m, a, b: a * b}
_ON_INTEGERS: dict[str, Rule] = {
    **ARITHMETIC,
    "minui": integer_rules.minu,
    "minsi": integer_rules.mins,
    "maxui": integer_rules.maxu,
    "maxsi": integer_rules.maxs,
    "and": lambda m, a, b: a & b,
    "or": lambda m, a, b: a | b,
    "xor": lambda m, a, b: a ^ b,
}
_ON_FLOATS: dict[str, Rule] = {
    **ARITHMETIC,
    "minnumf": float_rules.minnum,
    "maxnumf": float_rules.maxnum,
    "minimumf": float_rules.minimum,
    "maximumf": float_rules.maximum,
    "minimumnumf": Heeding("nsz", float_rules.minimumnum),
    "maximumnumf": Heeding("nsz", float_rules.maximumnum),
}

_MNEMONIC = "#vector.kind"
_UNTYPED = ("min", "max")  # Version 13 has only these, and the element type tells what they do.
_BEFORE_18 = {"minimumf": "minf", "maximumf": "maxf"}
_VARIANTS_SINCE = {"numf": 18, "imumnumf": 24}
_RENAMED = {old: new for new, old in _BEFORE_18.items()}
_WORDS = {*_ON_INTEGERS, *_ON_FLOATS, *_RENAMED, *_UNTYPED}


def _word(kind: str, version: int) -> str:
    """What a version calls a kind."""
    extreme, variant = kind[:3], kind[3:]
    if extreme not in _UNTYPED:
        return kind
    if version == 13 and variant in ("", "si", "numf"):
        return extreme
    if not variant or version < _VARIANTS_SINCE.get(variant, 14):
        raise Unspellable(f"the combining kind {kind}")
    return _BEFORE_18.get(kind, kind) if version < 18 else kind


@frozen
class Kind(Attr):
    """`<add>`, `#vector.kind<add>`, or up to version `quoted_until` the string `"add"`."""

    quoted_until: int = 0

    def decode(self, written: Attribute) -> str:
        word = (
            written.body if isinstance(written, Opaque) and written.name == _MNEMONIC else written
        )
        if not isinstance(word, str) or word not in _WORDS:
            raise IllTyped(f"has no combining kind {spell(written)}")
        return _RENAMED.get(word, word)

    def encode(self, value: Any, version: int) -> str:
        word = _word(value, version)
        return spell(word) if version <= self.quoted_until else f"{_MNEMONIC}<{word}>"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> str:
        if reader.sees("<"):
            return self.decode(Opaque(_MNEMONIC, reader.skip_brackets().strip()))
        return self.decode(reader.attribute())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        text = self.encode(value, version)
        return text if version < 15 else text.removeprefix(_MNEMONIC)


def _rule(op: Operation) -> Rule | None:
    kind, element = op["kind"], element_of(op.type)
    if kind in _UNTYPED:
        unsigned = isinstance(element, IntType) and element.signedness == "u"
        kind += "numf" if is_float(element) else "ui" if unsigned else "si"
    return (_ON_FLOATS if is_float(element) else _ON_INTEGERS).get(kind)


def require_fitting_kind(op: Operation) -> None:
    require(_rule(op), f"cannot combine {element_of(op.type)} by '{op['kind']}'")


def expect_fitting_kind(op: Operation) -> None:
    """For an op whose verifier takes any kind."""
    if not _rule(op):
        raise Unsupported(f"{op.name} of {element_of(op.type)} by '{op['kind']}'")


def rounds(op: Operation) -> bool:
    """Whether the order of combining matters."""
    return is_float(element_of(op.type)) and op["kind"] in ARITHMETIC


def combined(m: Machine, lanes: Sequence[Lane]) -> Lane:
    """The lanes, combined from the left by the kind of the current op."""
    rule, type = _rule(m.op), element_of(m.op.type)
    assert rule
    if len(lanes) == 1:
        return _alone(m, type, lanes[0])
    if rounds(m.op):
        return combine(m, _sum_or_product, type, *lanes)
    return reduce(lambda a, b: combine(m, rule, type, a, b), lanes)


def _alone(m: Machine, type: Type, lane: Lane) -> Lane:
    """Nothing is computed, but fast-math flags still speak of the lane."""
    return combine(m, lambda m, x: x, type, lane) if m.op.attributes.get("fastmath") else lane


def _sum_or_product(m: Machine, *operands: Float) -> Poisoned:
    flags = m.op.attributes.get("fastmath", ())
    steps = list(accumulate(operands, lambda a, b: ARITHMETIC[m["kind"]](m, a, b)))
    overflows = any_of(step.is_infinite for step in steps if "ninf" in flags)
    if m.is_source and len(operands) > 2 and ("reassoc" in flags or m.assumes("reduction-order")):
        return poison_if(overflows, in_any_order(m, f"f{m['kind']}", operands))
    return poison_if(overflows, steps[-1])
