"""The ops that run one region once: `if`, `index_switch` and `execute_region`."""

from verify.dialects.regions import (
    YIELD,
    require_condition,
    require_region,
    require_types,
    types_of,
)
from verify.ir.errors import require
from verify.ir.program import Operation, Region
from verify.ir.text.attr_kinds import Integers, Switch
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.traits import PURE
from verify.ir.types import INDEX
from verify.semantics.control import Values, branch, deciding, switch, yield_
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine

dialect = Dialect(traits=PURE)
op = dialect.op

ENDS = ("scf.yield",)

op("scf.yield", YIELD)(yield_)


def _read_if(p: Parser) -> None:
    p.operand()
    p.results = p.arrow_types()
    p.region(implicit="scf.yield")
    if p.accept("else"):
        p.region(implicit="scf.yield")
    else:
        p.regions.append(Region())
    p.dictionary()


def _write_if(w: Writer, op: Operation) -> str:
    then, otherwise = op.regions
    rest = f"else {w.region(otherwise)}" if otherwise.blocks else ""
    return words(w(op.operands), w.arrow(op.results), w.region(then), rest, w.dictionary())


def _if_typing(op: Operation) -> None:
    then, otherwise = op.regions
    require_condition(op)
    require(otherwise.blocks or not op.results, "has results, but no else")
    for region in op.regions if otherwise.blocks else [then]:
        require_region(region, (), types_of(op.results))


@op(
    "scf.if", Form(Custom(_read_if, _write_if), _if_typing, 1, ANY_COUNT, regions=2, ends_with=ENDS)
)
def if_(m: Machine, condition: Lanes) -> Values:
    then, otherwise = m.op.regions
    return branch(m, deciding(m, condition), then, otherwise)


def _read_switch(p: Parser) -> None:
    p.operand()
    p.dictionary()
    p.results = p.types() if p.accept("->") else []
    cases = []
    while p.accept("case"):
        cases.append(p.integer())
        p.region(implicit="scf.yield")
    p.expect("default")
    p.region(implicit="scf.yield")
    p.regions.insert(0, p.regions.pop())  # The default is written last, but held first.
    p.attributes["cases"] = tuple(cases)


def _write_switch(w: Writer, op: Operation) -> str:
    default, *arms = map(w.region, op.regions)
    cases = (f"case {case} {arm}" for case, arm in zip(op["cases"], arms, strict=True))
    results = f"-> {w.types(op.results)}" if op.results else ""
    return words(w(op.operands), w.dictionary("cases"), results, *cases, "default", default)


def _switch_typing(op: Operation) -> None:
    require_types(op.operands, [INDEX], "switches on")
    require(len(op["cases"]) + 1 == len(op.regions), "needs a region for each case")
    require(len(set(op["cases"])) == len(op["cases"]), "has a case twice")
    for region in op.regions:
        require_region(region, (), types_of(op.results))


_INDEX_SWITCH = Form(
    Custom(_read_switch, _write_switch),
    _switch_typing,
    1,
    ANY_COUNT,
    (Integers("cases", dense_since=16),),
    regions=ANY_COUNT[1:],
    ends_with=ENDS,
)


@op("scf.index_switch", _INDEX_SWITCH, since=16)
def index_switch(m: Machine, selector: Lanes) -> Values:
    default, *arms = m.op.regions
    bits = deciding(m, selector)
    return switch(m, list(zip(map(bits.eq, m["cases"]), arms, strict=True)), default)


def _read_once(p: Parser) -> None:
    p.results = p.arrow_types()
    p.attr("no_inline")
    p.region()
    p.dictionary()


def _write_once(w: Writer, op: Operation) -> str:
    body = w.region(op.regions[0])
    return words(w.arrow(op.results), w.attr("no_inline"), body, w.dictionary("no_inline"))


_EXECUTE_REGION = Form(
    Custom(_read_once, _write_once),
    lambda op: require_region(op.regions[0], (), types_of(op.results)),
    0,
    ANY_COUNT,
    (Switch("no_inline", since=22),),
    regions=1,
    ends_with=ENDS,
    cfg=True,
)


@op("scf.execute_region", _EXECUTE_REGION)
def execute_region(m: Machine) -> Values:
    return m.run(m.op.regions[0])
