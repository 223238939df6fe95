"""`linalg.fill` and `linalg.copy`. Custom syntax implies their region, which casts an element."""

from dataclasses import replace
from typing import Any

from verify.dialects.forms import is_float, is_signless
from verify.dialects.linalg.structured import (
    TRAITS,
    item_of,
    read_group,
    require_structure,
    run_structured,
    sizes_of,
    write_groups,
)
from verify.ir.affine import AffineMap
from verify.ir.attributes import storage_width
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation, Region, Value
from verify.ir.text.attr_kinds import Keyword
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import Form, Spelling
from verify.ir.types import INDEX, MemRefType, TensorType, Type
from verify.semantics.definition import Dialect
from verify.semantics.machine import Machine
from verify.semantics.tensors import Tensor

dialect = Dialect()
op = dialect.op

_SIGNED, _UNSIGNED = "cast_signed", "cast_unsigned"
_CAST = Keyword("cast", _SIGNED, since=15, cases=(_SIGNED, _UNSIGNED), mnemonic="#linalg.type_fn")


def _casts(source: Type, result: Type, cast: str) -> list[str]:
    """The op that makes one element of the other, unless they are the same."""
    if source == result:
        return []
    sign = "si" if cast == _SIGNED else "ui"
    growth = storage_width(result) - storage_width(source)
    if source == INDEX and is_signless(result):
        return ["arith.index_cast"]
    if is_signless(source) and is_signless(result):
        return [f"arith.ext{sign}" if growth > 0 else "arith.trunci"]
    if is_signless(source) and is_float(result):
        return [f"arith.{sign}tofp"]
    if is_float(source) and is_signless(result):
        return [f"arith.fpto{sign}"]
    if is_float(source) and is_float(result) and growth:
        return ["arith.extf" if growth > 0 else "arith.truncf"]
    raise Unsupported(f"linalg's cast from {source} to {result}")


def _imply_region(p: Parser) -> None:
    require(len(p.operands) == 2, "needs one input and one output")
    value, old = arguments = [Value(item_of(operand.type)) for operand in p.operands]
    cast = _CAST.decode(p.written["cast"]) if "cast" in p.written else _SIGNED
    create = p.reader.table.create
    ops = [create(name, [value], [old.type]) for name in _casts(value.type, old.type, cast)]
    end = create("linalg.yield", ops[0].results if ops else [value], [])
    p.regions.append(Region.of(arguments, [*ops, end]))


def _read_named(p: Parser) -> None:
    p.written |= p.reader.properties()
    p.dictionary()
    p.operands += read_group(p, "ins")
    require(len(p.operands) == 1, "needs one input")
    p.operands += read_group(p, "outs")
    p.dictionary()
    p.results = p.arrow_types()
    _imply_region(p)


def _write_named(w: Writer, op: Operation) -> str:
    groups = write_groups(w, op.operands[:1], op.operands[1:])
    return words(w.dictionary(), groups, w.arrow(op.results))


def _read_old(p: Parser) -> None:
    p.enclosed("(", p.operand)
    p.dictionary()
    p.expect(":")
    p.typed(p.operands)
    p.results = p.arrow_types()
    _imply_region(p)


def _write_old(w: Writer, op: Operation) -> str:
    types = w.types(op.operands)
    return words(f"({w(op.operands)})", w.dictionary(), ":", types, w.arrow(op.results))


def _maps(op: Operation) -> list[AffineMap]:
    """An input without axes is spread over the output."""
    source, output = (len(sizes_of(type)) for type in op.operand_types)
    whole = AffineMap.identity(output)
    return [whole if source else AffineMap(output, 0, ()), whole]


def _copy_typing(op: Operation) -> None:
    require_structure(op, _maps(op), 1)
    block = op.regions[0].entry
    value, old = block.arguments
    casts = _casts(value.type, old.type, op.attributes.get("cast", _SIGNED))
    is_implied = [inner.name for inner in block.ops[:-1]] == casts
    for inner in block.ops:
        is_implied &= inner.operands == (value,) and not any(inner.attributes.values())
        value = inner.results[0] if inner.results else value
    if not is_implied:  # Custom syntax could not say it.
        raise Unsupported(f"{op.name} with a region of its own")


def _fill_typing(op: Operation) -> None:
    type = op.operands[0].type
    require(not isinstance(type, MemRefType | TensorType), f"cannot fill with {type}")
    _copy_typing(op)


_OLD = Custom(_read_old, _write_old)
_FILL = Form(
    Custom(_read_named, _write_named),
    _fill_typing,
    2,
    range(2),
    segments=lambda op: [1, 1],
    older=((_OLD, 14),),
    regions=1,
    ends_with=("linalg.yield",),
    traits=TRAITS,
)
_COPY = replace(_FILL, typing=_copy_typing, attributes=(_CAST,), older=())


@op("linalg.fill", _FILL)
@op("linalg.copy", _COPY, since=15, also=[Spelling("linalg.copy", _OLD, until=13)])
def copy(m: Machine, *operands: Any) -> list[Tensor]:
    return run_structured(m, _maps(m.op), 1, operands)
