"""Loads and stores: those of `memref` and `vector`, at the index that a map gives."""

from verify.dialects.affine.expressions import results_of
from verify.dialects.affine.forms import InlineMap, inline_writer, require_inputs
from verify.dialects.forms import require_same
from verify.dialects.memref import accesses
from verify.dialects.memref.forms import Alignment, memref
from verify.dialects.vector import accesses as vector_accesses
from verify.ir.errors import IllTyped, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Map
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import NO_TRAITS, PURE
from verify.ir.types import Type, VectorType
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Tensor
from verify.semantics.views import View

dialect = Dialect()
op = dialect.op


def _read_place(p: Parser) -> None:
    """`%memref[%i + 1]`"""
    p.operand()
    inline = InlineMap(p)
    inline.finish("map", p.enclosed("[", inline.expression))


def _write_place(w: Writer, whole: int) -> str:
    map, operands = w.op["map"], w.op.operands[whole:]
    return f"{w(operands[0])}[{inline_writer(w, map, operands[1:])(map.results)}]"


def _element(op: Operation, whole: int) -> Type:
    """Of the operand numbered `whole`, which the map's operands follow."""
    type = memref(op.operands[whole].type)
    require_inputs(op["map"], op.operands[whole + 1 :])
    require(len(op["map"].results) == len(type.shape), f"needs an index for each axis of {type}")
    return type.element


def _access(*, stores: bool, vector: bool) -> Form:
    whole = int(stores)

    def read(p: Parser) -> None:
        if stores:
            p.operand()
            p.expect(",")
        _read_place(p)
        p.dictionary()
        p.expect(":")
        p.typed([p.operands[whole], *p.operands[: whole * vector]])
        if vector and not stores:
            p.expect(",")
            p.results = [p.type()]

    def write(w: Writer, op: Operation) -> str:
        moved = op.operands[0] if stores else op.results[0]
        types = w.types([op.operands[whole], moved] if vector else [op.operands[whole]])
        value = f"{w(moved)}," if stores else ""
        return words(value, _write_place(w, whole), w.dictionary("map"), ":", types)

    def typing(op: Operation) -> None:
        moved = op.operands[0].type if stores else op.type
        if vector:
            if not isinstance(moved, VectorType) or not moved.shape:
                raise IllTyped(f"needs a vector, not {moved}")
            moved = moved.element
        require_same(moved, _element(op, whole))

    return Form(
        Custom(read, write),
        typing,
        ANY_COUNT[1 + whole :],
        0 if stores else 1,
        (Map("map"), Alignment(since=24)),
        None if stores else lambda op: [_element(op, 0)],
        traits=NO_TRAITS if stores else PURE,
    )


@op("affine.load", _access(stores=False, vector=False))
def load(m: Machine, view: View, *operands: Lanes) -> Lanes:
    return accesses.load(m, view, *results_of(m, m["map"], operands))


@op("affine.store", _access(stores=True, vector=False))
def store(m: Machine, value: Lanes, view: View, *operands: Lanes) -> list[Lanes]:
    return accesses.store(m, value, view, *results_of(m, m["map"], operands))


@op("affine.vector_load", _access(stores=False, vector=True))
def vector_load(m: Machine, view: View, *operands: Lanes) -> Lanes:
    return vector_accesses.load(m, view, *results_of(m, m["map"], operands))


@op("affine.vector_store", _access(stores=True, vector=True))
def vector_store(m: Machine, value: Lanes, view: View, *operands: Lanes) -> list[Tensor]:
    return vector_accesses.store(m, value, view, *results_of(m, m["map"], operands))


def _read_prefetch(p: Parser) -> None:
    _read_place(p)
    p.expect(",")
    p.attr("isWrite")
    for token in (",", "locality", "<"):
        p.expect(token)
    p.attr("localityHint")
    for token in (">", ","):
        p.expect(token)
    p.attr("isDataCache")
    p.dictionary()
    p.expect(":")
    p.typed(p.operands[:1])


def _write_prefetch(w: Writer, op: Operation) -> str:
    hints = f"{w.attr('isWrite')}, locality<{w.attr('localityHint')}>, {w.attr('isDataCache')}"
    place = f"{_write_place(w, 0)}, {hints}"
    return words(place, w.dictionary(*op.attributes), ":", w.types(op.operands[:1]))


def _prefetch_typing(op: Operation) -> None:
    _element(op, 0)


_PREFETCH = Form(
    Custom(_read_prefetch, _write_prefetch),
    _prefetch_typing,
    ANY_COUNT[1:],
    0,
    (Map("map"), *accesses.PREFETCH.attributes),
)


@op("affine.prefetch", _PREFETCH)
def prefetch(m: Machine, view: View, *operands: Lanes) -> list[Lanes]:
    results_of(m, m["map"], operands)  # A divisor may still be 0.
    return []
