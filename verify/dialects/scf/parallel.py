"""`scf.parallel` and its reductions. Iterations run in order: a race is the source's fault."""

from typing import Any

from verify.dialects.regions import (
    YIELD_ONE,
    require_region,
    require_types,
    types_of,
)
from verify.ir import traits
from verify.ir.errors import Unsupported, require
from verify.ir.program import Block, Operation, Region
from verify.ir.text.attr_kinds import Segments
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form, Spelling
from verify.ir.types import INDEX
from verify.semantics.allocations import run_scoped
from verify.semantics.control import Values, deciding, yield_
from verify.semantics.definition import Dialect
from verify.semantics.loops import nest
from verify.semantics.machine import Machine

dialect = Dialect(traits=traits.PURE)
op = dialect.op

MAPPING = Attr("mapping", None)
"""Which processors take the iterations. Any order is allowed, so it changes nothing."""

_LAST_WITH_A_REDUCE_EACH = 17


def _read_parallel(p: Parser) -> None:
    counters = p.enclosed("(", p.name)
    for word in ("=", "to", "step"):
        p.expect(word)
        p.group(p.enclosed("(", p.value))
    p.group(p.enclosed("(", p.value) if p.accept("init") else [])
    p.results = p.arrow_types()
    body = p.region([(name, INDEX) for name in counters], implicit="scf.reduce")
    *ops, last = body.entry.ops
    if last.name == "scf.yield" and not last.operands:  # As it ended up to version 17.
        end = p.reader.table.create("scf.reduce", (), ())
        p.regions[0] = Region((Block(body.entry.arguments, (*ops, end)), *body.blocks[1:]))
    p.dictionary()


def _write_parallel(w: Writer, op: Operation) -> str:
    lower, upper, step, initial = op.groups
    [body] = op.regions
    return words(
        f"({w(body.entry.arguments)}) = ({w(lower)}) to ({w(upper)}) step ({w(step)})",
        f"init ({w(initial)})" if initial else "",
        w.arrow(op.results),
        w.region(body, arguments=False, terminator=bool(initial)),
        w.dictionary(),
    )


def _parallel_typing(op: Operation) -> None:
    *bounds, initial = op.groups
    counters = [INDEX] * len(bounds[0])
    require(counters, "needs a dimension")
    for each in bounds:
        require_types(each, counters, "has the bounds")
    require_types(initial, types_of(op.results), "starts with")
    require_region(op.regions[0], counters, types_of(op.results))
    last = op.regions[0].entry.ops[-1]
    require(len(last.regions) == len(initial), "needs a reduction for each result")


_PARALLEL = Form(
    Custom(_read_parallel, _write_parallel),
    _parallel_typing,
    ANY_COUNT,
    ANY_COUNT,
    (Segments(count=4), MAPPING),
    regions=1,
    ends_with=("scf.reduce", "scf.yield"),
)


@op("scf.parallel", _PARALLEL)
def parallel(m: Machine, *operands: Any) -> Values:
    [body] = m.op.regions
    rank, reductions = len(body.entry.arguments), body.entry.ops[-1].regions
    bounds = [deciding(m, each) for each in operands[: 3 * rank]]

    def iteration(*values: Any) -> Values:
        parts = run_scoped(m, body, *values[:rank])
        return [m.run(*each)[0] for each in zip(reductions, values[rank:], parts, strict=True)]

    ranges = zip(bounds[:rank], bounds[rank : 2 * rank], bounds[2 * rank :], strict=True)
    return nest(m, list(ranges), operands[3 * rank :], iteration)


def _read_reduce(p: Parser) -> None:
    if p.accept("("):
        p.operands += p.typed_values()
        p.expect(")")
        p.separated(p.region)
    p.dictionary()


def _write_reduce(w: Writer, op: Operation) -> str:
    reduced = f"({w.typed(op.operands)})" if op.operands else ""
    return words(reduced, ", ".join(map(w.region, op.regions)), w.dictionary())


def _read_reduces(p: Parser) -> None:
    """An op for each result, and then a yield, are read as the one terminator that they became."""
    while not p.operands or p.accept("scf.reduce"):
        p.expect("(")
        operand = p.operand()
        p.expect(")")
        p.expect(":")
        p.typed([operand])
        p.region()
        p.reader.skip_location()
    if not p.accept("scf.yield") and not p.sees("}"):
        raise Unsupported("an scf.reduce before other ops")


def _write_reduces(w: Writer, op: Operation) -> str:
    pairs = zip(op.operands, op.regions, strict=True)
    return "\nscf.reduce".join(f"({w(x)}) : {x.type} {w.region(region)}" for x, region in pairs)


def _reduce_typing(op: Operation) -> None:
    require(len(op.regions) == len(op.operands), "needs a region for each operand")
    for type, region in zip(op.operand_types, op.regions, strict=True):
        require_region(region, (type, type), (type,))


_REDUCE = Form(
    Custom(_read_reduce, _write_reduce),
    _reduce_typing,
    ANY_COUNT,
    0,
    traits=traits.YIELDS,
    older=((Custom(_read_reduces, _write_reduces), _LAST_WITH_A_REDUCE_EACH),),
    regions=ANY_COUNT,
    ends_with=("scf.reduce.return",),
)
_AS_YIELD = Spelling(
    "scf.yield",
    "$attrs",
    until=_LAST_WITH_A_REDUCE_EACH,
    when=lambda op: not op.operands,
    borrowed=True,
)

op("scf.reduce", _REDUCE, also=[_AS_YIELD])(yield_)
op("scf.reduce.return", YIELD_ONE)(yield_)
