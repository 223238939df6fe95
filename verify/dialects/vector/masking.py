"""`vector.mask`. The op in its region finds the mask in `Machine.masking`."""

from collections.abc import Callable, Sequence
from typing import Any

from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import require_same
from verify.dialects.vector.contractions import loop_sizes
from verify.dialects.vector.forms import Size, sizes_of, vector, vector_of
from verify.dialects.vector.masked import blended
from verify.dialects.vector.transfer_forms import mask_sizes
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Form, Spelling
from verify.ir.traits import PURE, YIELDS
from verify.ir.types import I1
from verify.semantics.control import yield_
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine, Masking

dialect = ChangingDialect(traits=PURE)

_MASK_SIZES: dict[str, Callable[[Operation], Sequence[Size]]] = {
    "vector.reduction": lambda op: sizes_of(op.operands[0].type),
    "vector.multi_reduction": lambda op: sizes_of(op.operands[0].type),
    "vector.transfer_read": mask_sizes,
    "vector.transfer_write": mask_sizes,
    "vector.gather": lambda op: sizes_of(op.type),
    "vector.outerproduct": lambda op: sizes_of(op.type),
    "vector.contract": lambda op: [size for _, size in sorted(loop_sizes(op).items())],
}
"""The ops that heed a mask, and the sizes of the one that each takes."""


def _read(p: Parser) -> None:
    def implicit(ops: Sequence[Operation]) -> Operation:
        return p.reader.table.create("vector.yield", ops[0].results if ops else (), ())

    p.operands += p.values()
    p.region(implicit=implicit)
    p.dictionary()
    p.expect(":")
    p.typed(p.operands[:1])
    p.results = p.arrow_types()


def _write(w: Writer, op: Operation) -> str:
    region = w.region(op.regions[0], terminator=len(op.regions[0].entry.ops) == 1)
    types = words(w.types(op.operands[:1]), w.arrow(op.results))
    return words(w(op.operands), region, w.dictionary(), ":", types)


def _typing(op: Operation) -> None:
    (mask, *passthru), block = op.operand_types, op.regions[0].entry
    *masked, end = block.ops
    results = tuple(result.type for result in op.results)
    require_same(vector(mask).element, I1)
    require(len(masked) < 2 and not block.arguments, "can mask only one op")
    require(end.operand_types == results, "must give what its region yields")
    require(not passthru or tuple(passthru) == results, "needs a passthru like its one result")
    if not masked:
        if passthru and sizes_of(mask) != sizes_of(op.type):  # MLIR's verifier lets it pass.
            raise Unsupported("an empty vector.mask whose passthru is not shaped like its mask")
        return
    [inner] = masked
    require(end.operands == inner.results, "must yield the results of the op that it masks")
    if inner.name not in _MASK_SIZES or (passthru and not _takes_passthru(inner)):
        raise Unsupported(f"vector.mask of {inner.name}")
    require_same(mask, vector_of(_MASK_SIZES[inner.name](inner), I1))


def _takes_passthru(op: Operation) -> bool:
    return op.name in ("vector.transfer_read", "vector.gather")


@dialect.op(
    "vector.mask",
    Form(
        Custom(_read, _write),
        _typing,
        range(1, 3),
        ANY_COUNT,
        regions=1,
        ends_with=("vector.yield",),
    ),
    since=16,
    later={17: lambda op: len(op.regions[0].entry.ops) == 1},
)
def mask(m: Machine, lanes: Lanes, passthru: Lanes = ()) -> list[Any]:
    [region] = m.op.regions
    if passthru and len(region.entry.ops) == 1:
        return [blended(m, lanes, m.run(region)[0], passthru)]
    m.masking = Masking(lanes, passthru)
    try:
        return m.run(region)
    finally:
        m.masking = None


dialect.op(
    "vector.yield",
    Form("$attrs $* : $T*", lambda op: None, ANY_COUNT, 0, traits=YIELDS),
    since=16,
    also=[Spelling("vector.yield", "$attrs", since=16, when=lambda op: not op.operands)],
)(yield_)
