"""The rules that look beyond one op: returns, calls, initializers, and what surrounds a body."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from verify.ir.attributes import Attribute
from verify.ir.errors import Source, TypingError
from verify.ir.program import Function, Module, Operation
from verify.ir.types import Type

Item = Function | Module | str

_VALUE_ATTRIBUTES = ("spirv.decoration", "llvm.range", "llvm.nofpclass")
_FLOAT_MODE = re.compile(r"RoundingModeRTZ|DenormFlushToZero|FPFastMathDefault")


def return_fault(kind: str, last: Operation, result_types: tuple[Type, ...]) -> str | None:
    if last.dialect != "spirv" and kind != f"{last.dialect}.func":
        return f"is a {kind}, and cannot end with {last.name}"
    if last.operand_types != result_types:
        returned, declared = (", ".join(map(str, x)) for x in (last.operand_types, result_types))
        return f"returns ({returned}), but its signature says ({declared})"
    if kind == "spirv.func" and len(result_types) > 1:
        return "is a spirv.func, and can have only one result"
    return None


def operand_fault(
    body: Sequence[Operation], operands_from: Mapping[str, tuple[str, ...]]
) -> str | None:
    """Of an op that takes its operands only from certain others. One without a model may do."""
    restricted = [op for op in body if op.name in operands_from]
    origin = {result: op for op in body for result in op.results} if restricted else {}
    for op in restricted:
        allowed = operands_from[op.name]
        for operand in op.operands:
            source = origin.get(operand)
            if not (source and (source.name in allowed or source.unmodelled)):
                return f"gives {op.name} '%{operand.name}', which is no {' or '.join(allowed)}"
    return None


def stand_in(name: str) -> Operation:
    """An op for something without a model that is no op, such as a second block."""
    return Operation(name, (), (), unmodelled=name)


def value_attributes(attributes: Mapping[str, Attribute]) -> Iterator[str]:
    """The attributes of arguments and results that say something about their values."""
    for lists in (attributes.get("arg_attrs"), attributes.get("res_attrs")):
        for entries in lists if isinstance(lists, tuple) else ():
            for key in _VALUE_ATTRIBUTES:
                if isinstance(entries, Mapping) and key in entries:
                    yield f"the attribute '{key}' in a signature"


def checked_together(items: list[Item], source: Source) -> tuple[Item, ...]:
    """The items of a module, with each function checked against the others."""
    functions = {item.name: item for item in items if isinstance(item, Function)}
    modes = [_FLOAT_MODE.search(x) for x in items if isinstance(x, str) and "ExecutionMode" in x]
    mode = next(filter(None, modes), None)

    def checked(function: Function) -> Function:
        if not function.error and (cause := _call_fault(function, functions)):
            error = TypingError(source, function.span[0], f"@{function.name} {cause}")
            return replace(function, error=error)
        if mode and function.has_body:
            ops = (stand_in(f"the execution mode {mode[0]}"), *function.body.entry.ops)
            return replace(function.with_ops(ops), verbatim=source.text[slice(*function.span)])
        return function

    return tuple([checked(item) if isinstance(item, Function) else item for item in items])


def _call_fault(function: Function, functions: Mapping[str, Function]) -> str | None:
    for call in function.walk():
        if call.callee is None:
            continue
        callee = functions.get(call.callee)
        if callee is None:
            return f"calls @{call.callee}, which is not in its module"
        if callee.error is None and (
            call.operand_types != tuple(argument.type for argument in callee.arguments)
            or tuple(result.type for result in call.results) != callee.result_types
        ):
            return f"calls @{callee.name} with types that differ from its signature"
    return None
