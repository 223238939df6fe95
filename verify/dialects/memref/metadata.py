"""A memref's sizes, strides and offset, as values."""

from dataclasses import replace
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import memref, require_indices
from verify.dialects.memref.views import types_of
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import PURE
from verify.ir.types import INDEX
from verify.semantics.definition import Dialect
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.views import View, indices
from verify.terms.term import Term

dialect = Dialect(traits=PURE)
op = dialect.op


def _number(source: View, bits: Term) -> Lanes:
    return (Lane(bits, source.buffer.poison),)


def _dim_typing(op: Operation) -> None:
    memref(op.operands[0].type)
    require_same(INDEX, op.type, *op.operand_types[1:])


@op("memref.dim", Form("$attrs $0, $1 : $T0", _dim_typing, 2, infer=lambda op: [INDEX]))
def dim(m: Machine, source: View, operand: Lanes) -> Lanes:
    [axis], poison = indices(m, [operand])
    m.undefined_if(poison | axis.uge(len(source.sizes)), "an axis out of range")
    return m.pick(axis, [_number(source, size) for size in source.sizes or [m.index(0)]])


@op("memref.rank", Form("$0 $attrs : $T0", _dim_typing, 1, infer=lambda op: [INDEX]), since=14)
def rank(m: Machine, source: View) -> Lanes:
    return (Lane(m.index(len(source.sizes))),)


def _metadata_typing(op: Operation) -> None:
    source, base = types_of(op)
    require(not base.shape, f"gives a memref of rank 0, not {base}")
    require_indices([result.type for result in op.results[1:]], 1 + 2 * len(source.shape))


_METADATA = Form("$0 : $T0 -> $R* $attrs", _metadata_typing, 1, ANY_COUNT[2:])


@op("memref.extract_strided_metadata", _METADATA, since=16)
def extract_strided_metadata(m: Machine, source: View) -> list[Any]:
    base = replace(source, sizes=(), strides=(), offset=Exact(), nested=True).within_allocation()
    width, numbers = (
        m.setup.index_width,
        (source.offset, *map(Exact.of, source.sizes), *source.strides),
    )
    return [base, *(_number(source.poisoned(~x.fits(width)), x.bits(width)) for x in numbers)]
