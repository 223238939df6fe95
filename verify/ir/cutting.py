"""Cutting a function out of its file, with all that it needs."""

from dataclasses import replace

from verify.ir.program import Function, Item, Module, Operation, Placed, Region, Verbatim
from verify.ir.text.symbols import symbols_in


def cut_out(placed: Placed, function: Function) -> Placed:
    """`function` takes the place of the placed one, in copies of the modules around it."""
    if function is placed.function and placed.modules[0].items == (function,):
        return placed
    name, modules = function.name, list[Module]()
    items: list[Item] = [function]
    for module in reversed(placed.modules):
        start = [placed.function] if module is placed.modules[-1] else []
        # What names a function, such as its entry point, says how it is run.
        about = [] if module.function_named.get(name) and not start else module.naming.get(name, [])
        needed = _needed(module, [*start, *about, *_frame(module)], name)
        before = [x for x in needed if isinstance(x, Operation) and x.symbol and x not in about]
        after = [x for x in needed if x not in before and x is not placed.function]
        items = [*before, *items, *after]
        if module.kind != "spirv.module" or function.kind == "spirv.func":
            modules.insert(0, replace(module, items=(*items, *module.scripts)))
            items = [modules[0]]
    return Placed(function, tuple(modules))


def _frame(module: Module) -> list[Item]:
    """An unknown op may need the ops in it that name nothing, such as its terminator."""
    items = module.items if module.around else ()
    return [item for item in items if isinstance(item, Verbatim) and not item.references]


def _needed(module: Module, start: list[Item], name: str) -> list[Item]:
    """These items and all that they refer to, in the order of the module."""
    found, seen = list(start), {name}
    for item in found:
        for symbol in _names_in(item):
            if symbol not in seen:
                seen.add(symbol)
                if other := module.function_named.get(symbol) or module.other_named.get(symbol):
                    found.append(other)
    return sorted(set(found), key=lambda x: module.position.get(x, 0)) if found[1:] else found


def _names_in(item: Item) -> list[str]:
    if isinstance(item, Module | str):
        return []
    if isinstance(item, Verbatim):
        return list(item.references)
    if isinstance(item, Function):
        return symbols_in(item.verbatim) if item.verbatim else [*item.callees, *item.references]
    ops = Region.of((), [item]).walk()
    return [name for op in ops for name in (op.callee, *op.references) if name]
