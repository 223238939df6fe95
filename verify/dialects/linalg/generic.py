"""`linalg.generic`, and the ops that stand in its region."""

from collections.abc import Mapping
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.linalg.structured import (
    COUNTERS,
    TRAITS,
    read_group,
    require_structure,
    run_structured,
    write_groups,
)
from verify.dialects.regions import checked_by_parent
from verify.ir import traits
from verify.ir.affine import AffineMap
from verify.ir.attributes import Attribute, Opaque, spell
from verify.ir.errors import IllTyped, require
from verify.ir.program import SEGMENTS, Operation
from verify.ir.text.attr_kinds import Count, Segments
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.ir.types import INDEX
from verify.semantics.control import yield_
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Tensor

dialect = Dialect()
op = dialect.op

_TRAIT = ("indexing_maps", "iterator_types", "doc", "library_call")


class _IndexingMaps(Attr):
    def decode(self, written: Attribute) -> Attribute:
        if not isinstance(written, tuple) or not all(isinstance(x, AffineMap) for x in written):
            raise IllTyped(f"'{self.name}' must be an array of affine maps")
        return written


class _IteratorTypes(Attr):
    def decode(self, written: Attribute) -> tuple[str, ...]:
        if not isinstance(written, tuple):
            raise IllTyped(f"'{self.name}' must be an array")
        kinds = [item.body if isinstance(item, Opaque) else item for item in written]
        known = all(kind in ("parallel", "reduction", "window") for kind in kinds)
        require(known, "has an unknown iterator")
        return tuple(map(str, kinds))

    def encode(self, value: Any, version: int) -> str:
        if version < 16:
            return spell(value)
        return spell(tuple(Opaque("#linalg.iterator_type", kind) for kind in value))


def _read_generic(p: Parser) -> None:
    trait = p.attribute()
    if not isinstance(trait, Mapping):
        raise IllTyped("needs a dictionary before its operands")
    p.written |= trait
    p.dictionary()
    p.group(read_group(p, "ins"))
    p.group(read_group(p, "outs"))
    if p.accept("attrs"):
        p.expect("=")
        p.dictionary()
    p.region()
    p.results = p.arrow_types()


def _write_generic(w: Writer, op: Operation) -> str:
    others = w.dictionary(*_TRAIT)
    return words(
        spell({key: op[key] for key in _TRAIT if op[key] is not None}),
        write_groups(w, *op.groups),
        others and f"attrs = {others}",
        w.region(op.regions[0]),
        w.arrow(op.results),
    )


def _generic_typing(op: Operation) -> None:
    maps, loops = op["indexing_maps"], len(op["iterator_types"])
    for indexing in maps:
        fits = (indexing.dims, indexing.symbols) == (loops, 0)
        require(fits, f"needs maps of {loops} dimensions and no symbol, not {indexing}")
    alone = {loop for indexing in maps for loop in indexing.axes}
    require(alone >= set(range(loops)), "has a loop whose size no operand gives")
    require_structure(op, maps, op[SEGMENTS][0])
    for inner in op.regions[0].entry.ops:
        if inner.name == "linalg.index":
            require(inner["dim"] < loops, f"has no loop {inner['dim']} for linalg.index")


_GENERIC = Form(
    Custom(_read_generic, _write_generic),
    _generic_typing,
    ANY_COUNT,
    ANY_COUNT,
    (
        _IndexingMaps("indexing_maps"),
        _IteratorTypes("iterator_types"),
        Attr("doc", None),
        Attr("library_call", None),
        Segments(count=2),
    ),
    regions=1,
    ends_with=("linalg.yield",),
    traits=TRAITS,
)


@op("linalg.generic", _GENERIC)
def generic(m: Machine, *operands: Any) -> list[Tensor]:
    return run_structured(m, m["indexing_maps"], m[SEGMENTS][0], operands)


def _index_typing(op: Operation) -> None:
    require_same(INDEX, op.type)
    require(op["dim"] >= 0, "cannot name a negative loop")


_INDEX = Form("$dim $attrs : $R", _index_typing, 0, 1, (Count("dim"),), traits=traits.PURE)


@op("linalg.index", _INDEX)
def index(m: Machine) -> Lanes:
    counters: tuple[Lanes, ...] = m.values.get(COUNTERS, ())
    require(m["dim"] < len(counters), "stands outside the loop that it names")
    return counters[int(m["dim"])]


def _read_yield(p: Parser) -> None:
    p.operands += p.values()
    p.dictionary()
    if p.operands:
        p.expect(":")
        p.typed(p.operands)


def _write_yield(w: Writer, op: Operation) -> str:
    return words(w(op.operands), w.dictionary(), f": {w.types(op.operands)}" if op.operands else "")


YIELD = Form(
    Custom(_read_yield, _write_yield), checked_by_parent, ANY_COUNT, 0, traits=traits.YIELDS
)
op("linalg.yield", YIELD)(yield_)
