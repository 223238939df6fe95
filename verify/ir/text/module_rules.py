"""The rules between the items of a module: calls, globals and execution modes."""

from collections.abc import Iterator
from dataclasses import replace

from verify.ir.errors import IllTyped, Source, TypingError, Unsupported, require
from verify.ir.program import Function, Item, Module, Operation, Verbatim
from verify.ir.text.function_rules import without_model
from verify.ir.text.regex import Regex
from verify.ir.text.syntax import OpSyntax, OpTable

_UNMODELLED_MODE = Regex(r"RoundingModeRTZ|DenormFlushToZero|FPFastMathDefault|LocalSizeId")


def checked_together(
    items: list[Item], source: Source, table: OpTable[OpSyntax]
) -> tuple[Item, ...]:
    """The items of a module, with each function checked against the others."""
    if len(items) == 1 and _is_self_contained(items[0], source):
        return tuple(items)
    module = Module(tuple(items))
    modes = [f"the execution mode {mode}" for item in items for mode in _unmodelled_modes(item)]

    def checked(function: Function) -> Function:
        if function.error or not function.has_body:
            return function
        if not modes and _is_self_contained(function, source):
            return function
        names = modes[:1]
        try:
            for op in function.walk():
                if op.attributes:
                    names += _link(op, module, table)
        except IllTyped as broken:
            error = TypingError(source, function.span[0], f"@{function.name} {broken}")
            return replace(function, error=error)
        return without_model(function, names, source) if names else function

    return tuple([checked(item) if isinstance(item, Function) else item for item in items])


def _is_self_contained(item: Item, source: Source) -> bool:
    """Whether it is a module, or a function whose only symbol is its own name."""
    if not isinstance(item, Function):
        return isinstance(item, Module)
    return source.text.count("@", *item.span) < 2 and source.text[item.span[0]] != '"'


def _unmodelled_modes(item: Item) -> list[str]:
    if isinstance(item, Operation | Verbatim) and "ExecutionMode" in item.name:
        return _UNMODELLED_MODE.findall(
            item.text if isinstance(item, Verbatim) else str(item.attributes)
        )
    return []


def _link(op: Operation, module: Module, table: OpTable[OpSyntax]) -> Iterator[str]:
    """Check an op against all that it reaches by symbols, and name what has no model there."""
    if op.callee is not None:
        _check_call(op, op.callee, module)
    users, seen = [op], set()
    for user in users:
        for name in user.references:
            found = module.other_named.get(name)
            if isinstance(found, Verbatim):
                yield found.name
            elif not isinstance(found, Operation):
                is_there = found or name in module.function_named
                require(is_there, f"refers to @{name}, which is not in its module")
                yield f"{user.name} of a function or a module"
            elif name not in seen:
                seen.add(name)
                users.append(found)
                yield from (f"the attribute '{key}' of {found.name}" for key in found.unread)
                yield from _link_to(user, found, table)


def _link_to(user: Operation, found: Operation, table: OpTable[OpSyntax]) -> Iterator[str]:
    try:
        if linking := table.ops[user.name].linking:
            linking(user, found)
    except IllTyped as broken:
        raise IllTyped(f"has a {user.name} that {broken}") from None
    except Unsupported as unsupported:
        yield str(unsupported)


def _check_call(call: Operation, name: str, module: Module) -> None:
    callee = module.function_named.get(name)
    if callee is None:
        raise IllTyped(f"calls @{name}, which is not in its module")
    if callee.error is None and (
        call.operand_types != tuple(argument.type for argument in callee.arguments)
        or tuple(result.type for result in call.results) != callee.result_types
    ):
        raise IllTyped(f"calls @{name} with types that differ from its signature")
