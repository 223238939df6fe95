"""`scf.forall`, which up to version 16 is `scf.foreach_thread`. Iterations run in order.

In a kernel, the one that is mapped to workgroups gives each its own iteration.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from verify.dialects.regions import require_region, require_types, types_of
from verify.dialects.scf.parallel import MAPPING
from verify.ir import traits
from verify.ir.errors import Unspellable, Unsupported, require
from verify.ir.program import Operation, Region, Value
from verify.ir.text.attr_kinds import Integers
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.types import DYNAMIC, INDEX, TensorType
from verify.semantics.allocations import run_scoped
from verify.semantics.control import Values, Yield, branch, deciding
from verify.semantics.definition import Dialect
from verify.semantics.kernels import BOUNDS, own_iteration
from verify.semantics.loops import nest
from verify.semantics.machine import Machine

dialect = Dialect(traits=traits.PURE)
op = dialect.op

_END = "scf.forall.in_parallel"


def _read_bounds(p: Parser) -> tuple[int, ...]:
    """`(0, %n)`"""

    def bound() -> int:
        if not p.sees("%"):
            return p.integer()
        p.operand()
        return DYNAMIC

    return tuple(p.enclosed("(", bound))


def _read_forall(p: Parser) -> None:
    def end(ops: Sequence[Operation]) -> Operation:
        return Operation(_END, (), (), regions=(Region.of((), ()),), traits=_IN_PARALLEL.traits)

    counters, bounds = p.enclosed("(", p.name), []
    if p.accept("in"):
        bounds = [(0,) * len(counters), _read_bounds(p), (1,) * len(counters)]
    else:
        for word in ("=", "to", "step"):
            p.expect(word)
            bounds.append(_read_bounds(p))
    p.attributes |= zip(BOUNDS, bounds, strict=True)
    names, outputs = p.assignments() if p.accept("shared_outs") else ([], [])
    p.operands += outputs
    p.results = p.arrow_types()
    if p.results and not outputs:
        raise Unsupported("scf.foreach_thread with results but no shared_outs")
    shared = zip(names, types_of(outputs), strict=True)
    p.region([*((name, INDEX) for name in counters), *shared], implicit=end)
    p.dictionary()


def _write_forall(w: Writer, op: Operation) -> str:
    rank, operands = len(op[BOUNDS[0]]), iter(op.operands)
    lower, upper, step = (_written(w, op[name], operands) for name in BOUNDS)
    arguments, outputs = op.regions[0].entry.arguments, list(operands)
    is_normal = (op[BOUNDS[0]], op[BOUNDS[2]]) == ((0,) * rank, (1,) * rank)
    if w.version < 17 and not (is_normal and op[BOUNDS[1]] == (DYNAMIC,) * rank):
        raise Unspellable("scf.forall with these bounds")
    if w.version < 16 and outputs:
        raise Unspellable("scf.forall with shared_outs")
    return words(
        f"({w(arguments[:rank])})",
        f"in {upper}" if is_normal else f"= {lower} to {upper} step {step}",
        f"shared_outs{w.assignments(arguments[rank:], outputs)}" if outputs else "",
        f"-> ({w.types(outputs)})" if outputs else "",
        w.region(op.regions[0], arguments=False),
        w.dictionary(*BOUNDS),
    )


def _written(w: Writer, bounds: Sequence[int], operands: Iterator[Value]) -> str:
    return f"({', '.join(w(next(operands)) if n == DYNAMIC else str(n) for n in bounds)})"


def _segments(op: Operation) -> list[int]:
    return [*(op[name].count(DYNAMIC) for name in BOUNDS), len(op.results)]


def _forall_typing(op: Operation) -> None:
    rank, results = len(op[BOUNDS[0]]), types_of(op.results)
    require(all(len(op[name]) == rank for name in BOUNDS), "needs three bounds for each counter")
    require(all(isinstance(type, TensorType) for type in results), "can share only tensors")
    require_types(op.operands, (*[INDEX] * sum(_segments(op)[:3]), *results), "has the operands")
    require_region(op.regions[0], (*[INDEX] * rank, *results), ())
    body = op.regions[0].entry
    for update in (x for block in body.ops[-1].regions[0].blocks for x in block.ops):
        is_shared = any(x in body.arguments[rank:] for x in update.operands[1:2])
        require(is_shared or update.unmodelled, f"has {update.name} into what is not shared")


_FORALL = Form(
    Custom(_read_forall, _write_forall),
    _forall_typing,
    ANY_COUNT,
    ANY_COUNT,
    (*(Integers(name, dense_since=16) for name in BOUNDS), MAPPING),
    segments=_segments,
    regions=1,
    ends_with=(_END,),
)


@op("scf.forall", _FORALL, since=15, was=[("scf.foreach_thread", 16)])
def forall(m: Machine, *operands: Any) -> Values:
    [body], given = m.op.regions, iter(operands)
    bounds = [
        [deciding(m, next(given)) if n == DYNAMIC else m.index(n) for n in m[name]]
        for name in BOUNDS
    ]
    shared = body.entry.arguments[len(bounds[0]) :]

    def iteration(*arguments: Any) -> Values:
        run_scoped(m, body, *arguments)
        return [m.values[output] for output in shared]

    ranges = list(zip(*bounds, strict=True))
    if own := own_iteration(m, ranges):
        exists, counters = own
        return branch(m, exists, lambda: iteration(*counters), list)
    return nest(m, ranges, list(given), iteration)


def _read_in_parallel(p: Parser) -> None:
    if not p.region().blocks:
        p.regions = [Region.of((), ())]
    p.dictionary()


def _write_in_parallel(w: Writer, op: Operation) -> str:
    return words(w.region(op.regions[0], arguments=False), w.dictionary())


_IN_PARALLEL = Form(
    Custom(_read_in_parallel, _write_in_parallel),
    lambda op: None,
    0,
    0,
    traits=traits.YIELDS,
    regions=1,
)


@op(_END, _IN_PARALLEL, since=15, was=[("scf.foreach_thread.perform_concurrently", 16)])
def in_parallel(m: Machine) -> Yield:
    """Each op in it gives a shared output a new value."""
    [updates] = m.op.regions
    return Yield(m.run(updates) if updates.blocks else [])
