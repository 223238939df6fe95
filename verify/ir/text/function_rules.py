"""The rules that look beyond one op: returns, initializers, and what surrounds a body."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from verify.ir.attributes import Attribute
from verify.ir.errors import Source
from verify.ir.program import Block, Function, Operation, Region
from verify.ir.traits import YIELDS
from verify.ir.types import Type

Fault = tuple[Operation | None, str]

_VALUE_ATTRIBUTES = ("spirv.decoration", "llvm.range", "llvm.nofpclass")


def ending_faults(body: Region) -> Iterator[Fault]:
    for block in body.blocks:
        last = block.ops[-1] if block.ops else None
        if last is None or not (last.is_terminator or last.unmodelled):
            yield last, "must end with a return" + (" or a branch" if body.blocks[1:] else "")
        elif last.traits >= YIELDS:
            yield last, f"cannot end with {last.name}"


def return_fault(kind: str, last: Operation, result_types: tuple[Type, ...]) -> str | None:
    if last.dialect != "spirv" and kind != f"{last.dialect}.func":
        return f"is a {kind}, and cannot end with {last.name}"
    if last.operand_types != result_types:
        returned, declared = (", ".join(map(str, x)) for x in (last.operand_types, result_types))
        return f"returns ({returned}), but its signature says ({declared})"
    if kind == "spirv.func" and len(result_types) > 1:
        return "is a spirv.func, and can have only one result"
    return None


def operand_faults(
    body: Sequence[Operation], operands_from: Mapping[str, tuple[str, ...]]
) -> Iterator[Fault]:
    """Of an op that takes its operands only from certain others. One without a model may do."""
    restricted = [op for op in body if op.operands and op.name in operands_from]
    origin = {result: op for op in body for result in op.results} if restricted else {}
    for op in restricted:
        allowed = operands_from[op.name]
        for operand in op.operands:
            source = origin.get(operand)
            if not (source and (source.name in allowed or source.unmodelled)):
                yield op, f"gives {op.name} '%{operand.name}', which is no {' or '.join(allowed)}"


def stand_in(name: str) -> Operation:
    """An op for something without a model that is no op, such as an attribute."""
    return Operation(name, (), (), unmodelled=name)


def value_attributes(attributes: Mapping[str, Attribute]) -> Iterator[str]:
    """The attributes of arguments and results that say something about their values."""
    for lists in (attributes.get("arg_attrs"), attributes.get("res_attrs")):
        for entries in lists if isinstance(lists, tuple) else ():
            for key in _VALUE_ATTRIBUTES:
                if isinstance(entries, Mapping) and key in entries:
                    yield f"the attribute '{key}' in a signature"


def without_model(function: Function, names: Sequence[str], source: Source) -> Function:
    """With a stand-in for each name at its start."""
    entry, *others = function.body.blocks
    entry = Block(entry.arguments, (*map(stand_in, names), *entry.ops))
    text = source.text[slice(*function.span)]
    return replace(function, body=Region((entry, *others)), verbatim=text)
