"""`affine.for`, `affine.if` and `affine.yield`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from verify.dialects import regions
from verify.dialects.affine.expressions import evaluate, greatest, least
from verify.dialects.affine.forms import read_applied, require_inputs, write_applied
from verify.ir.affine import AffineMap, IntegerSet, Sym
from verify.ir.attributes import Attribute
from verify.ir.errors import IllTyped, require
from verify.ir.program import Operation, Region, Value
from verify.ir.text.attr_kinds import Map, integer_of
from verify.ir.text.cursor import INTEGER
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.ir.traits import PURE
from verify.ir.types import I1, INDEX, Type
from verify.records import frozen
from verify.semantics.allocations import run_scoped
from verify.semantics.control import Values, branch, deciding, yield_
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.loops import counted
from verify.semantics.machine import Machine
from verify.semantics.views import index_constant
from verify.terms.term import TRUE, Term

dialect = Dialect(traits=PURE)
op = dialect.op

YIELD = "affine.yield"
_OPERAND = AffineMap(0, 1, (Sym(0),))

op(YIELD, regions.YIELD)(yield_)


def require_body(op: Operation, body: Region, arguments: Sequence[Type]) -> None:
    regions.require_region(body, arguments, regions.types_of(op.results))


@frozen
class _Bound(Map):
    def key(self, version: int) -> str:
        return self.keys[version < 18]


@frozen
class _Step(Attr):
    def decode(self, written: Attribute) -> int:
        return integer_of(written, self.name)

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : index"


def _read_bound(p: Parser, name: str, keyword: str) -> None:
    has_keyword = p.accept(keyword)
    if p.sees("%"):
        p.operand()
        p.attributes[name] = _OPERAND
    elif p.reader.peek(INTEGER):
        p.attributes[name] = AffineMap(0, 0, (integer_of(p.attribute(), name),))
    else:
        read_applied(p, name)
        several = len(p.attributes[name].results) > 1
        require(has_keyword or not several, f"needs '{keyword}' before a bound of several results")


def _write_bound(w: Writer, map: AffineMap, operands: Sequence[Value], keyword: str) -> str:
    if map == _OPERAND:
        return w(operands)
    if len(map.results) > 1:
        return f"{keyword} {write_applied(w, map, operands)}"
    [result] = map.results
    return (
        str(result) if not operands and isinstance(result, int) else write_applied(w, map, operands)
    )


def _read_for(p: Parser) -> None:
    counter = p.name()
    p.expect("=")
    _read_bound(p, "lower", "max")
    p.expect("to")
    _read_bound(p, "upper", "min")
    p.attributes["step"] = integer_of(p.attribute(), "step") if p.accept("step") else 1
    names, carried = p.assignments() if p.accept("iter_args") else ([], [])
    p.operands += carried
    p.results = p.arrow_types()
    p.region([(counter, INDEX), *zip(names, (x.type for x in carried), strict=True)], YIELD)
    p.dictionary()


def _write_for(w: Writer, op: Operation) -> str:
    [body], (lower, upper, carried) = op.regions, _groups(op, op.operands)
    counter, *arguments = body.entry.arguments
    return words(
        f"{w(counter)} = {_write_bound(w, op['lower'], lower, 'max')}",
        f"to {_write_bound(w, op['upper'], upper, 'min')}",
        f"step {op['step']}" if op["step"] != 1 else "",
        f"iter_args{w.assignments(arguments, carried)}" if carried else "",
        w.arrow(op.results),
        w.region(body, arguments=False),
        w.dictionary("lower", "upper", "step"),
    )


def _groups(op: Operation, operands: Sequence[Any]) -> list[Sequence[Any]]:
    """Those of the lower bound, those of the upper one, and the carried values."""
    first, second = op["lower"].inputs, op["lower"].inputs + op["upper"].inputs
    return [operands[:first], operands[first:second], operands[second:]]


def _for_typing(op: Operation) -> None:
    lower, upper, carried = _groups(op, op.operands)
    require_inputs(op["lower"], lower)
    require_inputs(op["upper"], upper)
    require(op["lower"].results and op["upper"].results, "needs a result in each bound")
    require(op["step"] > 0, "needs a positive step")
    types = [result.type for result in op.results]
    require([value.type for value in carried] == types, "must carry the types of its results")
    require_body(op, op.regions[0], [INDEX, *types])


_FOR = Form(
    Custom(_read_for, _write_for),
    _for_typing,
    ANY_COUNT,
    ANY_COUNT,
    (
        _Bound("lower", keys=("lowerBoundMap", "lower_bound")),
        _Bound("upper", keys=("upperBoundMap", "upper_bound")),
        _Step("step"),
    ),
    segments=lambda op: list(map(len, _groups(op, op.operands))),
    regions=1,
    ends_with=(YIELD,),
)


@op("affine.for", _FOR)
def for_(m: Machine, *operands: Any) -> Values:
    [body], (lower, upper, carried) = m.op.regions, _groups(m.op, operands)
    start = deciding(m, evaluate(m, m["lower"], m["lower"].results, lower, greatest))
    end = deciding(m, evaluate(m, m["upper"], m["upper"].results, upper, least))
    step = index_constant(m, m["step"])
    return counted(m, start, end, step, carried, partial(run_scoped, m, body))


@frozen
class _Condition(Attr):
    def decode(self, written: Attribute) -> IntegerSet:
        if not isinstance(written, IntegerSet):
            raise IllTyped(f"'{self.name}' must be an integer set")
        return written


def _read_if(p: Parser) -> None:
    read_applied(p, "condition")
    p.results = p.arrow_types()
    p.region(implicit=YIELD)
    if p.accept("else"):
        p.region(implicit=YIELD)
    else:
        p.regions.append(Region())
    p.dictionary()


def _write_if(w: Writer, op: Operation) -> str:
    then, otherwise = op.regions
    return words(
        write_applied(w, op["condition"], op.operands),
        w.arrow(op.results),
        w.region(then),
        f"else {w.region(otherwise)}" if otherwise.blocks else "",
        w.dictionary("condition"),
    )


def _if_typing(op: Operation) -> None:
    require_inputs(op["condition"], op.operands)
    then, otherwise = op.regions
    require_body(op, then, [])
    if otherwise.blocks or op.results:
        require_body(op, otherwise, [])


_IF = Form(
    Custom(_read_if, _write_if),
    _if_typing,
    ANY_COUNT,
    ANY_COUNT,
    (_Condition("condition"),),
    regions=2,
    ends_with=(YIELD,),
)


@op("affine.if", _IF)
def if_(m: Machine, *operands: Lanes) -> Values:
    condition: IntegerSet = m["condition"]
    holds = TRUE
    for expression, relation in condition.constraints:
        holds &= deciding(m, evaluate(m, condition, [expression], operands, _TESTS[relation], I1))
    return branch(m, holds, *m.op.regions)


_TESTS: dict[str, Callable[[Term], Term]] = {"==": lambda x: x.eq(0), ">=": lambda x: x.sge(0)}
