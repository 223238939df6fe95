"""The ops that apply a map."""

from verify.dialects.affine.expressions import (
    evaluate,
    greatest,
    least,
)
from verify.dialects.affine.forms import read_applied, require_inputs, write_applied
from verify.dialects.forms import require_same
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Map
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import PURE
from verify.ir.types import INDEX
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine

dialect = Dialect(traits=PURE)
op = dialect.op


def _read(p: Parser) -> None:
    read_applied(p, "map")
    p.dictionary()


def _write(w: Writer, op: Operation) -> str:
    return words(write_applied(w, op["map"], op.operands), w.dictionary("map"))


def _applying(results: range) -> Form:
    def typing(op: Operation) -> None:
        require_inputs(op["map"], op.operands)
        require_same(INDEX, op.type)
        count = len(op["map"].results)
        require(count in results, f"cannot take a map with {count} results")

    return Form(Custom(_read, _write), typing, ANY_COUNT, 1, (Map("map"),), lambda op: [INDEX])


@op("affine.apply", _applying(range(1, 2)))
def apply(m: Machine, *operands: Lanes) -> Lanes:
    return evaluate(m, m["map"], m["map"].results, operands)


@op("affine.min", _applying(ANY_COUNT[1:]))
def min_(m: Machine, *operands: Lanes) -> Lanes:
    return evaluate(m, m["map"], m["map"].results, operands, least)


@op("affine.max", _applying(ANY_COUNT[1:]))
def max_(m: Machine, *operands: Lanes) -> Lanes:
    return evaluate(m, m["map"], m["map"].results, operands, greatest)
