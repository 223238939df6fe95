"""`hal.interface`: the bindings and the push constants of a dispatch."""

import re
from collections.abc import Callable
from typing import Any

from verify.dialects.iree.forms import Ordinal, read_clause
from verify.dialects.public import (
    ANY_COUNT,
    BINDS,
    DYNAMIC,
    INDEX,
    KERNEL,
    Attr,
    Attribute,
    Constant,
    Custom,
    Dialect,
    Form,
    IntType,
    Lanes,
    Machine,
    MemRefType,
    Opaque,
    Operation,
    Parser,
    Segments,
    Unsupported,
    View,
    Writer,
    any_of,
    binding,
    integer_of,
    push_constant,
    require,
    words,
)

dialect = Dialect()
op = dialect.op

_FLAGS = ("ReadOnly", "Indirect", "Unused")
_WORD = 4


class _Layout(Attr):
    """Where it has no alias, as in a dump of a function alone, it is written without its name."""

    def read(self, reader: Any, take_operand: Callable[[], None]) -> Any:
        if reader.sees("<"):
            return Opaque("#hal.pipeline.layout", reader.skip_brackets())
        return super().read(reader, take_operand)


_LAYOUT, _ALIGNMENT = _Layout("layout"), Ordinal("alignment", None)


class _DescriptorFlags(Attr):
    """The bits of `_FLAGS`."""

    def decode(self, written: Attribute) -> int:
        return integer_of(written, self.name)

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : i32"


def _read_subspan(p: Parser) -> None:
    read_clause(p, "layout")
    read_clause(p, "binding")
    read_clause(p, "alignment", optional=True)
    p.group(p.enclosed("(", p.value) if p.accept("offset") else [])
    if p.accept("flags"):
        names = {x.strip() for each in p.enclosed("(", p.word) for x in each.split("|")} - {"None"}
        if unknown := names - set(_FLAGS):
            raise Unsupported(f"the descriptor flag {min(unknown)}")
        p.attributes["descriptor_flags"] = sum(1 << _FLAGS.index(name) for name in names)
    p.dictionary()
    p.expect(":")
    p.results = [p.type()]
    p.group(p.enclosed("{", p.value) if p.sees("{") else [])


def _write_subspan(w: Writer, op: Operation) -> str:
    offset, sizes = op.groups
    flags = "|".join(x for bit, x in enumerate(_FLAGS) if op["descriptor_flags"] >> bit & 1)
    return words(
        f"layout({op['layout']}) binding({op['binding']})",
        f"alignment({op['alignment']})" if op["alignment"] else "",
        f"offset({w(offset)})" if offset else "",
        flags and f'flags("{flags}")',
        w.dictionary("layout", "binding", "alignment", "descriptor_flags"),
        f": {op.type}" + (f"{{{w(sizes)}}}" if sizes else ""),
    )


def _subspan_typing(op: Operation) -> None:
    if not isinstance(op.type, MemRefType):
        raise Unsupported(f"a binding as {op.type}")
    offset, sizes = op.groups
    require(len(offset) < 2, "can have only one offset")
    require(len(sizes) == op.type.shape.count(DYNAMIC), "needs a value for each dynamic size")
    require(all(type == INDEX for type in op.operand_types), "takes only indices")


_SUBSPAN = Form(
    Custom(_read_subspan, _write_subspan),
    _subspan_typing,
    ANY_COUNT,
    attributes=(
        *(_LAYOUT, Ordinal("binding"), _ALIGNMENT),
        *(_DescriptorFlags("descriptor_flags", 0), Segments(count=2)),
    ),
    traits=BINDS,
)


@op("hal.interface.binding.subspan", _SUBSPAN)
def subspan(m: Machine, *operands: Lanes) -> View:
    type, count = m.op.type, len(m.op.groups[0])
    assert isinstance(type, MemRefType)
    offset, sizes = operands[0] if count else None, operands[count:]
    return binding(m, m["binding"], type, sizes, offset, read_only=bool(m["descriptor_flags"] & 1))


def _read_constant(p: Parser) -> None:
    read_clause(p, "layout")
    read_clause(p, "ordinal")
    read_clause(p, "alignment", optional=True)
    read_clause(p, "values", optional=True)
    p.dictionary()
    p.expect(":")
    p.results = [p.type()]


def _write_constant(w: Writer, op: Operation) -> str:
    names = ("layout", "ordinal", "alignment", "values")
    clauses = (f"{name}({w.attr(name)})" for name in names if op[name] is not None)
    return words(*clauses, w.dictionary(*names), f": {op.type}")


def _constant_count(op: Operation) -> int:
    found = re.search(r"\bconstants\s*=\s*(\d+)", str(op["layout"]))
    return int(found[1]) if found else 0


def _constant_typing(op: Operation) -> None:
    require(0 <= op["ordinal"] < _constant_count(op), "reads a constant that its layout lacks")
    if str(op.type) not in ("i32", "f32", "index"):
        raise Unsupported(f"a push constant of the type {op.type}")
    values = op["values"] or ()
    are_numbers = isinstance(values, tuple) and all(isinstance(x, Constant) for x in values)
    require(are_numbers, "needs numbers as its values")


_CONSTANT = Form(
    Custom(_read_constant, _write_constant),
    _constant_typing,
    0,
    attributes=(_LAYOUT, Ordinal("ordinal"), _ALIGNMENT, Attr("values", None)),
    traits=KERNEL,
)


@op("hal.interface.constant.load", _CONSTANT)
def load_constant(m: Machine) -> Lanes:
    """Every dispatch passes one of its `values`, and a multiple of its `alignment`."""
    type = IntType(32) if m.op.type == INDEX else m.op.type
    [lane] = push_constant(m, _WORD * m["ordinal"], type, _WORD * _constant_count(m.op))
    if m["values"]:
        is_listed = any_of(lane.bits.eq(value.lanes[0]) for value in m["values"])
        m.undefined_if(~is_listed, "a push constant that is none of its values")
    if m["alignment"]:
        m.undefined_if(lane.bits.urem(m["alignment"]).ne(0), "a push constant that is not aligned")
    return (lane._replace(bits=lane.bits.zext(m.width(m.op.type))),)
