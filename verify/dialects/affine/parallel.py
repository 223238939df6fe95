"""`affine.parallel`. Its trips run in order, and each reduction starts from its identity."""

from collections.abc import Callable, Sequence
from itertools import islice
from math import inf, nan
from typing import Any

from verify.dialects.affine.control import YIELD, require_body
from verify.dialects.affine.expressions import evaluate, greatest, least
from verify.dialects.affine.forms import InlineMap, inline_writer, require_inputs
from verify.dialects.memref.atomics import ON_FLOATS, ON_INTEGERS, RmwKind
from verify.ir.affine import Expression
from verify.ir.attributes import Attribute, Constant, float_bits, spell
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation, Value
from verify.ir.text.attr_kinds import Integers, Map, integer_of
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.ir.traits import PURE
from verify.ir.types import I32, INDEX, FloatType, IntType, TensorType, Type, lane_count
from verify.records import frozen
from verify.semantics.allocations import run_scoped
from verify.semantics.control import Values, deciding
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.loops import nest
from verify.semantics.machine import Machine
from verify.semantics.scalars import combine
from verify.semantics.views import index_constant
from verify.terms.term import Term, const

dialect = Dialect(traits=PURE)

_KIND = RmwKind("reduction")
_RULES = ON_INTEGERS | ON_FLOATS
_FLOAT_IDENTITIES = {"addf": 0.0, "mulf": 1.0, "maximumf": -inf, "minimumf": inf}
_MAX_LOOPS = 64


@frozen
class _BoundGroups(Attr):
    """For each loop, how many results of a map bound it."""

    def decode(self, written: Attribute) -> tuple[int, ...]:
        if not isinstance(written, Constant) or not isinstance(written.type, TensorType):
            raise IllTyped(f"'{self.name}' must be dense integers")
        if lane_count(written.type) > _MAX_LOOPS:
            raise Unsupported(f"over {_MAX_LOOPS} parallel loops")
        return written.all_lanes()

    def encode(self, value: Any, version: int) -> str:
        return str(Constant(TensorType((len(value),), I32), value))


@frozen
class _Reductions(Attr):
    def decode(self, written: Attribute) -> tuple[str, ...]:
        if not isinstance(written, tuple):
            raise IllTyped(f"'{self.name}' must be an array")
        return tuple(map(_KIND.decode, written))

    def encode(self, value: Any, version: int) -> str:
        return f"[{', '.join(_KIND.encode(kind, version) for kind in value)}]"


def _read_bounds(p: Parser, side: str, keyword: str) -> None:
    def group() -> list[Expression]:
        return p.enclosed("(", inline.expression) if p.accept(keyword) else [inline.expression()]

    inline = InlineMap(p)
    groups = p.enclosed("(", group)
    inline.finish(f"{side}Map", [expression for each in groups for expression in each])
    p.attributes[f"{side}Groups"] = tuple(map(len, groups))


def _read(p: Parser) -> None:
    counters = p.enclosed("(", p.name)
    p.expect("=")
    _read_bounds(p, "lowerBounds", "max")
    p.expect("to")
    _read_bounds(p, "upperBounds", "min")
    steps = p.enclosed("(", p.attribute) if p.accept("step") else None
    p.attributes["steps"] = (
        (1,) * len(counters) if steps is None else tuple(integer_of(x, "steps") for x in steps)
    )
    kinds = p.enclosed("(", p.word) if p.accept("reduce") else []
    p.attributes["reductions"] = tuple(map(_KIND.decode, kinds))
    p.results = p.arrow_types()
    p.region([(counter, INDEX) for counter in counters], YIELD)
    p.dictionary()


def _grouped(op: Operation, side: str) -> list[list[Expression]]:
    results = iter(op[f"{side}Map"].results)
    return [list(islice(results, size)) for size in op[f"{side}Groups"]]


def _write_bounds(w: Writer, side: str, operands: Sequence[Value], keyword: str) -> str:
    written = inline_writer(w, w.op[f"{side}Map"], operands)
    groups = (f"{keyword}({written(x)})" if x[1:] else written(x) for x in _grouped(w.op, side))
    return f"({', '.join(groups)})"


def _write(w: Writer, op: Operation) -> str:
    [body], split = op.regions, op["lowerBoundsMap"].inputs
    kinds = [spell(_KIND.write(x, w.version, iter(())).strip('"')) for x in op["reductions"]]
    return words(
        f"({w(body.entry.arguments)}) =",
        _write_bounds(w, "lowerBounds", op.operands[:split], "max"),
        "to",
        _write_bounds(w, "upperBounds", op.operands[split:], "min"),
        f"step ({', '.join(map(str, op['steps']))})" if set(op["steps"]) - {1} else "",
        f"reduce ({', '.join(kinds)})" if kinds else "",
        w.arrow(op.results),
        w.region(body, arguments=False),
        w.dictionary(*op.attributes),
    )


def _typing(op: Operation) -> None:
    split, steps = op["lowerBoundsMap"].inputs, op["steps"]
    sides = ("lowerBounds", op.operands[:split]), ("upperBounds", op.operands[split:])
    for side, operands in sides:
        map, groups = op[f"{side}Map"], op[f"{side}Groups"]
        require_inputs(map, operands)
        fits = len(groups) == len(steps) and all(groups) and sum(groups) == len(map.results)
        require(fits, "needs two bounds and a step for each loop")
    require(all(step > 0 for step in steps), "needs positive steps")
    require_body(op, op.regions[0], [INDEX] * len(steps))
    require(len(op["reductions"]) == len(op.results), "needs a reduction for each result")
    for kind, result in zip(op["reductions"], op.results, strict=True):
        fits = isinstance(result.type, FloatType if kind in ON_FLOATS else IntType)
        require(fits or kind == "assign", f"cannot reduce {result.type} by '{kind}'")


def _identity(m: Machine, kind: str, type: Type) -> Lanes:
    if kind == "assign":
        raise Unsupported("the reduction 'assign'")
    width = m.width(type)
    if kind in ON_FLOATS:
        return (Lane(const(float_bits(_FLOAT_IDENTITIES.get(kind, nan), m.format(type)), width)),)
    lowest = 1 << width - 1
    identities = {"muli": 1, "andi": -1, "minu": -1, "maxs": lowest, "mins": lowest - 1}
    return (Lane(const(identities.get(kind, 0), width)),)


_PARALLEL = Form(
    Custom(_read, _write),
    _typing,
    ANY_COUNT,
    ANY_COUNT,
    (
        *(Map("lowerBoundsMap"), _BoundGroups("lowerBoundsGroups")),
        *(Map("upperBoundsMap"), _BoundGroups("upperBoundsGroups")),
        *(Integers("steps"), _Reductions("reductions")),
    ),
    regions=1,
    ends_with=(YIELD,),
)


@dialect.op("affine.parallel", _PARALLEL)
def parallel(m: Machine, *operands: Lanes) -> Values:
    op, split, rank = m.op, m["lowerBoundsMap"].inputs, len(m["steps"])
    reductions = list(zip(m["reductions"], (result.type for result in op.results), strict=True))

    def bounds(side: str, inputs: Sequence[Lanes], pick: Callable[..., Term]) -> list[Term]:
        map = op[f"{side}Map"]
        return [deciding(m, evaluate(m, map, x, inputs, pick)) for x in _grouped(op, side)]

    def trip(*values: Lanes) -> Values:
        yielded = run_scoped(m, op.regions[0], *values[:rank])
        parts = zip(reductions, values[rank:], yielded, strict=True)
        return [(combine(m, _RULES[kind], type, *a, *b),) for (kind, type), a, b in parts]

    lowers = bounds("lowerBounds", operands[:split], greatest)
    uppers = bounds("upperBounds", operands[split:], least)
    ranges = list(zip(lowers, uppers, (index_constant(m, x) for x in m["steps"]), strict=True))
    return nest(m, ranges, [_identity(m, *reduction) for reduction in reductions], trip)
