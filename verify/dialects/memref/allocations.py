"""Making and freeing memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import INLINE_SINCE, Alignment, filled, memref, require_indices
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, Attr, Form, Spelling
from verify.ir.traits import YIELDS
from verify.ir.types import DYNAMIC
from verify.semantics import allocations, fills
from verify.semantics.control import yield_
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Lifetime
from verify.semantics.views import View, index_in
from verify.terms.term import ite

dialect = Dialect()
op = dialect.op

ALIGNMENT = Alignment(assigned=True)


class _Symbols(Attr):
    """The `[%offset]` of a layout with symbols, which has no model."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> None:
        if reader.sees("[") and reader.skip_brackets().strip():
            raise Unsupported("allocating with a dynamic layout")

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return ""


def _alloc_typing(op: Operation) -> None:
    type = memref(op.type)
    if type.layout and DYNAMIC in (*type.strides, type.offset):
        raise Unsupported("allocating with a dynamic layout")
    require_indices(op.operand_types, type.shape.count(DYNAMIC))


_ALLOC = Form(
    "($*) $symbols $alignment $attrs : $R",
    _alloc_typing,
    ANY_COUNT,
    attributes=(_Symbols("symbols", None), ALIGNMENT),
    segments=lambda op: [len(op.operands), 0],
    older=(("($*) $symbols $attrs : $R", INLINE_SINCE - 1),),
)


def _allocate(m: Machine, operands: tuple[Lanes, ...], lifetime: Lifetime) -> View:
    type = memref(m.op.type)
    sizes = filled(m, type.shape, iter(index_in(m, operands)))
    return allocations.allocate(m, type, sizes, lifetime)


@op("memref.alloc", _ALLOC)
def alloc(m: Machine, *sizes: Lanes) -> View:
    return _allocate(m, sizes, Lifetime.HEAP)


@op("memref.alloca", _ALLOC)
def alloca(m: Machine, *sizes: Lanes) -> View:
    return _allocate(m, sizes, Lifetime.STACK)


def _dealloc_typing(op: Operation) -> None:
    memref(op.operands[0].type)


@op("memref.dealloc", Form("$0 $attrs : $T0", _dealloc_typing, 1, 0))
def dealloc(m: Machine, view: View) -> list[View]:
    view.buffer.free(m)
    return []


def _realloc_typing(op: Operation) -> None:
    source, result = memref(op.operands[0].type), memref(op.type)
    require_same(source.element, result.element)
    require(len(source.shape) == len(result.shape) == 1, "needs memrefs of rank 1")
    require_indices(op.operand_types[1:], result.shape.count(DYNAMIC))


def _is_static(op: Operation) -> bool:
    return len(op.operands) == 1


_REALLOC = Form(
    "$0($*) $alignment $attrs : $T0 to $R",
    _realloc_typing,
    range(1, 3),
    attributes=(ALIGNMENT,),
    older=(("$0($*) $attrs : $T0 to $R", INLINE_SINCE - 1),),
)


@op(
    "memref.realloc",
    _REALLOC,
    since=16,
    also=[
        Spelling(
            "memref.realloc", "$0 $alignment $attrs : $T0 to $R", INLINE_SINCE, when=_is_static
        ),
        Spelling("memref.realloc", "$0 $attrs : $T0 to $R", 16, INLINE_SINCE - 1, _is_static),
    ],
)
def realloc(m: Machine, old: View, *sizes: Lanes) -> View:
    new = _allocate(m, sizes, Lifetime.HEAP)
    [have], [want] = old.sizes, new.sizes
    kept = (ite(have.slt(want), have, want),)
    fills.fill(m, replace(new, sizes=kept), fills.snapshot(m, replace(old, sizes=kept)))
    old.buffer.free(m)
    for _, allocation in old.buffer.options:
        allocation.may_stay |= m.is_source
    return new


_RETURN = "memref.alloca_scope.return"


def _read_scope(p: Parser) -> None:
    p.results = p.arrow_types()
    p.region(implicit=_RETURN)
    p.dictionary()


def _write_scope(w: Writer, op: Operation) -> str:
    return words(w.arrow(op.results), w.region(op.regions[0]), w.dictionary())


def _scope_typing(op: Operation) -> None:
    body = op.regions[0].entry
    gives = body.ops[-1].operand_types == tuple(result.type for result in op.results)
    require(gives and not body.arguments, "needs a region that returns its results")


_SCOPE = Form(
    Custom(_read_scope, _write_scope), _scope_typing, 0, ANY_COUNT, regions=1, ends_with=(_RETURN,)
)


@op("memref.alloca_scope", _SCOPE)
def alloca_scope(m: Machine) -> list[Any]:
    return allocations.run_scoped(m, m.op.regions[0])


op(
    _RETURN,
    Form("$attrs $* : $T*", lambda op: None, ANY_COUNT, 0, traits=YIELDS),
    also=[Spelling(_RETURN, "$attrs", when=lambda op: not op.operands)],
)(yield_)
