"""`scf.for` and `scf.while`."""

from functools import partial
from typing import Any

from verify.dialects.forms import is_integer, require_same
from verify.dialects.regions import require_condition, require_region, require_types, types_of
from verify.ir import traits
from verify.ir.errors import Unspellable, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Switch
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.types import I1, INDEX, FunctionType
from verify.semantics.allocations import run_scoped
from verify.semantics.control import Values, deciding, yield_
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lanes
from verify.semantics.loops import counted, loop
from verify.semantics.machine import Machine
from verify.terms.term import Term

dialect = Dialect(traits=traits.PURE)
op = dialect.op

_UNSIGNED = Switch("unsignedCmp", since=22)
_INTEGER_COUNTERS_SINCE = 17


def _read_for(p: Parser) -> None:
    if p.accept("unsigned"):
        p.attributes[_UNSIGNED.name] = True
    counter = p.name()
    for word in ("=", "to", "step"):
        p.expect(word)
        p.operand()
    names, initial = p.assignments() if p.accept("iter_args") else ([], [])
    p.results = p.arrow_types()
    require_types(initial, p.results, "starts with")
    type = p.type() if p.accept(":") else INDEX
    require_types(p.operands, [type] * 3, "has the bounds")
    p.operands += initial
    p.region([(counter, type), *zip(names, p.results, strict=True)], implicit="scf.yield")
    p.dictionary()


def _write_for(w: Writer, op: Operation) -> str:
    lower, upper, step, *initial = op.operands
    counter, *carried = op.regions[0].entry.arguments
    if counter.type != INDEX and w.version < _INTEGER_COUNTERS_SINCE:
        raise Unspellable(f"scf.for on {counter.type}")
    return words(
        "unsigned" if op[_UNSIGNED.name] else "",
        f"{w(counter)} = {w(lower)} to {w(upper)} step {w(step)}",
        f"iter_args{w.assignments(carried, initial)} -> ({w.types(initial)})" if initial else "",
        "" if counter.type == INDEX else f": {counter.type}",
        w.region(op.regions[0], arguments=False),
        w.dictionary(_UNSIGNED.name),
    )


def _for_typing(op: Operation) -> None:
    counter, results = op.operands[0].type, types_of(op.results)
    require_same(*op.operand_types[:3])
    require(is_integer(counter), f"cannot count in {counter}")
    require_types(op.operands[3:], results, "starts with")
    require_region(op.regions[0], (counter, *results), results)


_FOR = Form(
    Custom(_read_for, _write_for),
    _for_typing,
    ANY_COUNT[3:],
    ANY_COUNT,
    (_UNSIGNED,),
    regions=1,
    ends_with=("scf.yield",),
)


@op("scf.for", _FOR)
def for_(m: Machine, lower: Lanes, upper: Lanes, step: Lanes, *initial: Any) -> Values:
    start, end, stride = (deciding(m, each) for each in (lower, upper, step))
    body = partial(run_scoped, m, m.op.regions[0])
    return counted(m, start, end, stride, initial, body, signed=not m[_UNSIGNED.name])


def _read_condition(p: Parser) -> None:
    p.expect("(")
    p.operand()
    p.expect(")")
    p.dictionary()
    p.operands += p.typed_values()


def _write_condition(w: Writer, op: Operation) -> str:
    return words(f"({w(op.operands[0])})", w.dictionary(), w.typed(op.operands[1:]))


_CONDITION = Form(
    Custom(_read_condition, _write_condition),
    require_condition,
    ANY_COUNT[1:],
    0,
    traits=traits.YIELDS,
)
op("scf.condition", _CONDITION)(yield_)


def _read_while(p: Parser) -> None:
    names, p.operands = p.assignments() if p.sees("(") else ([], [])
    p.expect(":")
    p.signature()
    p.region(list(zip(names, types_of(p.operands), strict=True)))
    p.expect("do")
    p.region()
    p.dictionary(keyword=True)


def _write_while(w: Writer, op: Operation) -> str:
    before, after = op.regions
    return words(
        w.assignments(before.entry.arguments, op.operands) if op.operands else "",
        f": {FunctionType(op.operand_types, types_of(op.results))}",
        f"{w.region(before, arguments=False)} do {w.region(after)}",
        w.dictionary(keyword=True),
    )


def _while_typing(op: Operation) -> None:
    before, after = op.regions
    ends = [region.entry.ops[-1].name for region in op.regions]
    require(ends == list(_WHILE.ends_with), "needs scf.condition, and then scf.yield")
    require_region(before, op.operand_types, (I1, *types_of(op.results)))
    require_region(after, types_of(op.results), op.operand_types)


_WHILE: Form = Form(
    Custom(_read_while, _write_while),
    _while_typing,
    ANY_COUNT,
    ANY_COUNT,
    (_UNSIGNED,),  # `--scf-for-to-while` leaves it behind, and it means nothing here.
    regions=2,
    ends_with=("scf.condition", "scf.yield"),
)


@op("scf.while", _WHILE)
def while_(m: Machine, *initial: Any) -> Values:
    before, after = m.op.regions

    def test(values: Values) -> tuple[Term, Values]:
        condition, *forwarded = m.run(before, *values)
        return deciding(m, condition), forwarded

    return loop(m, initial, test, lambda forwarded: m.run(after, *forwarded))
