"""Loads, stores and copies."""

from collections.abc import Callable, Iterator
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import (
    INLINE_SINCE,
    Alignment,
    Hint,
    Number,
    accessed,
    compatible,
    memref,
)
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, REQUIRED, Form
from verify.ir.traits import PURE
from verify.records import frozen
from verify.semantics import fills
from verify.semantics.buffers import WRITTEN_INVARIANT
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.views import View, index_in
from verify.terms.term import TRUE, Term, any_of

dialect = Dialect()
op = dialect.op

_HINTS = (Alignment(since=22), Hint("nontemporal", since=17))
_INLINE_HINTS = "$alignment $nontemporal"

_LOAD = Form(
    f"$0[$*] {_INLINE_HINTS} $invariant $attrs : $T0",
    lambda op: require_same(op.type, accessed(op, 0)),
    ANY_COUNT[1:],
    attributes=(*_HINTS, Hint("invariant", since=24)),
    infer=lambda op: [accessed(op, 0)],
    traits=PURE,
    older=(("$0[$*] $attrs : $T0", INLINE_SINCE - 1),),
)


@op("memref.load", _LOAD)
def load(m: Machine, view: View, *index: Lanes) -> Lanes:
    if m.op.attributes.get("invariant"):
        for _, allocation in view.buffer.options:
            allocation.invariant = True
        if any(store.allocation.invariant for store in m.record.stores):
            raise Unsupported(WRITTEN_INVARIANT)
    return view.load(m, index_in(m, index))


_STORE = Form(
    f"$0, $1[$*] {_INLINE_HINTS} $attrs : $T1",
    lambda op: require_same(op.operands[0].type, accessed(op, 1)),
    ANY_COUNT[2:],
    0,
    _HINTS,
    older=(("$0, $1[$*] $attrs : $T1", INLINE_SINCE - 1),),
)


@op("memref.store", _STORE)
def store(m: Machine, value: Lanes, view: View, *index: Lanes) -> list[Lanes]:
    view.store(m, index_in(m, index), value)
    return []


def _copy_typing(op: Operation) -> None:
    source, destination = map(memref, op.operand_types)
    require_same(source.element, destination.element)
    require(compatible(source.shape, destination.shape), f"cannot copy {source} to {destination}")


@op("memref.copy", Form("$0, $1 $attrs : $T0 to $T1", _copy_typing, 2, 0))
def copy(m: Machine, source: View, destination: View) -> list[Lanes]:
    m.undefined_if(source.buffer.poison | destination.buffer.poison, "a memref that is poison")
    m.undefined_if(any_of(map(Term.ne, source.sizes, destination.sizes)), "a copy of another size")
    elements = fills.snapshot(m, source)
    if source is destination:  # Bufferization leaves such copies, and they change nothing.
        source.buffer.needs(m, TRUE, write=True).require(m, ~source.is_empty)
    else:
        fills.fill(m, destination, elements)
    return []


@frozen
class _Either(Hint):
    """A boolean that custom syntax writes as one of two words, the false one first."""

    default: Any = REQUIRED
    words: tuple[str, ...] = ()

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> bool:
        word = reader.name()
        require(word in self.words, f"needs {' or '.join(self.words)}, not '{word}'")
        return word == self.words[1]

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return str(self.words[value])


def _prefetch_typing(op: Operation) -> None:
    accessed(op, 0)


PREFETCH = Form(
    "$0[$*], $isWrite, locality<$localityHint>, $isDataCache $attrs : $T0",
    _prefetch_typing,
    ANY_COUNT[1:],
    0,
    (
        _Either("isWrite", words=("read", "write")),
        Number("localityHint"),
        _Either("isDataCache", words=("instr", "data")),
    ),
)


@op("memref.prefetch", PREFETCH)
def prefetch(m: Machine, view: View, *index: Lanes) -> list[Lanes]:
    return []
