"""Forms and typing rules that ops with regions or successors share."""

from collections.abc import Iterable, Sequence
from typing import Any

from verify.ir import traits
from verify.ir.attributes import Attribute, Constant
from verify.ir.errors import IllTyped, require
from verify.ir.program import Operation, Region, Value
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.ir.types import I1, IntType, Type, VectorType
from verify.records import frozen
from verify.semantics.control import Jump, PathEnded, deciding
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.terms.term import TRUE


def types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    return tuple(value.type for value in values)


def require_types(values: Iterable[Value], types: Iterable[Type], what: str) -> None:
    have, want = types_of(values), tuple(types)
    if have != want:
        listed = [", ".join(map(str, side)) for side in (have, want)]
        raise IllTyped(f"{what} ({listed[0]}), but needs ({listed[1]})")


def require_region(region: Region, takes: Iterable[Type], yields: Iterable[Type]) -> None:
    require_types(region.entry.arguments, takes, "has a region that takes")
    wanted = tuple(yields)
    for last in (block.ops[-1] for block in region.blocks):
        if traits.Trait.YIELDS in last.traits:
            require_types(last.operands, wanted, "has a region that yields")


def require_condition(op: Operation) -> None:
    require_types(op.operands[:1], [I1], "has the condition")


def checked_by_parent(op: Operation) -> None:
    """The op around a terminator, or its region, checks what it passes on."""


def _read_yield(p: Parser) -> None:
    p.dictionary()
    p.operands += p.typed_values()


def _write_yield(w: Writer, op: Operation) -> str:
    return words(w.dictionary(), w.typed(op.operands))


YIELD = Form(
    Custom(_read_yield, _write_yield), checked_by_parent, ANY_COUNT, 0, traits=traits.YIELDS
)
YIELD_ONE = Form("$0 $attrs : $T0", checked_by_parent, 1, 0, traits=traits.YIELDS)
BRANCH = Form("$^ $attrs", checked_by_parent, 0, 0, traits=traits.TERMINATOR, successors=1)
UNREACHABLE = Form("$attrs", checked_by_parent, 0, 0, traits=traits.HALTS)


def unreachable(m: Machine) -> None:
    m.undefined_if(TRUE, "it reaches code that is marked unreachable")
    raise PathEnded


def jump(m: Machine) -> Jump:
    return Jump()


def two_ways(template: str, weights: Attr) -> Form:
    def segments(op: Operation) -> list[int]:
        return [1, *(len(successor.operands) for successor in op.successors)]

    return Form(
        template,
        require_condition,
        1,
        0,
        (weights,),
        segments=segments,
        traits=traits.TERMINATOR,
        successors=2,
    )


def jump_if(m: Machine, condition: Lanes) -> Jump:
    return Jump([(deciding(m, condition), 0)], default=1)


@frozen
class _Cases(Attr):
    """The bits of each case of a switch, as a `Constant`."""

    default: Any = None

    def decode(self, written: Attribute) -> Constant:
        if not isinstance(written, Constant) or not isinstance(written.type, VectorType):
            raise IllTyped(f"'{self.name}' must be a vector of integers")
        return written


def _cases(op: Operation) -> Sequence[int]:
    return op["cases"].all_lanes() if op["cases"] else ()


def _read_switch(p: Parser) -> None:
    def case() -> int:
        value = p.integer()
        p.expect(":")
        p.successor()
        return value

    selector = p.operand()
    p.expect(":")
    p.typed([selector])
    for token in (",", "[", "default", ":"):
        p.expect(token)
    p.successor()
    cases = p.separated(case) if p.accept(",") else []
    p.expect("]")
    p.dictionary()
    if cases and isinstance(type := selector.type, IntType):
        bits = tuple(value % (1 << type.width) for value in cases)
        p.attributes["cases"] = Constant(VectorType((len(bits),), type), bits)


def _write_switch(w: Writer, op: Operation) -> str:
    # A case is read as a signed number of 64 bits, and cut to the selector's width.
    labels = ["default", *(bits - (bits >> 63 << 64) for bits in _cases(op))]
    ends = (f"{label}: {w.successor(x)}" for label, x in zip(labels, op.successors, strict=True))
    return words(f"{w.typed(op.operands)}, [{', '.join(ends)}]", w.dictionary("cases"))


def _switch_typing(op: Operation) -> None:
    [selector] = op.operand_types
    require(isinstance(selector, IntType), f"cannot switch on {selector}")
    require(len(_cases(op)) + 1 == len(op.successors), "needs a successor for each case")
    require(not op["cases"] or op["cases"].type.element == selector, f"needs cases of {selector}")


def many_ways(key: str) -> Form:
    """The default is the first successor. `key` is the attribute that lists the cases."""

    def segments(op: Operation) -> list[int]:
        default, *cases = (len(successor.operands) for successor in op.successors)
        return [1, default, sum(cases)]

    return Form(
        Custom(_read_switch, _write_switch),
        _switch_typing,
        1,
        0,
        (_Cases("cases", keys=(key,)),),
        segments=segments,
        traits=traits.TERMINATOR,
        successors=ANY_COUNT[1:],
        case_segments="case_operand_segments",
    )


def jump_by_case(m: Machine, selector: Lanes) -> Jump:
    bits = deciding(m, selector)
    return Jump([(bits.eq(case), number) for number, case in enumerate(_cases(m.op), 1)])
