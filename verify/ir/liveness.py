"""Which ops of a function matter to what it does."""

from collections import defaultdict
from collections.abc import Callable
from weakref import WeakKeyDictionary

from verify.ir.program import Function, Module, Operation, Placed, Value
from verify.ir.traits import PURE, TERMINATOR, Trait

_pure_in: WeakKeyDictionary[Module, set[str]] = WeakKeyDictionary()
_live: WeakKeyDictionary[Function, dict[tuple[bool, ...], tuple[list[Operation], list[str]]]]
_live = WeakKeyDictionary()


def has_effect(op: Operation, placed: Placed) -> bool:
    """Whether it does more than give its results, undefined behaviour aside."""
    if op.callee:
        return op.callee not in _pure_functions(placed.modules[-1])
    return not op.traits >= PURE or bool(op.regions and _has_effect_inside(op, placed))


def _has_effect_inside(op: Operation, placed: Placed) -> bool:
    """To return from the function is an effect, and a terminator may have regions too."""
    ops = (each for region in op.regions for block in region.blocks for each in block.ops)
    return any(
        x.is_return or _has_effect_inside(x, placed) if x.is_terminator else has_effect(x, placed)
        for x in ops
    )


def _pure_functions(module: Module) -> set[str]:
    """Found from the innermost callees outwards, which never reaches one that is recursive."""
    if module not in _pure_in:
        waiting, callers = {}, defaultdict(list)
        for name, function in module.function_named.items():
            ops = (op for op in function.walk() if not (op.callee or op.is_terminator))
            if function.has_body and all(Trait.PURE in op.traits for op in ops):
                waiting[name] = len(function.callees)
                for callee in function.callees:
                    callers[callee].append(name)
        pure = [name for name, count in waiting.items() if not count]
        for name in pure:
            for caller in callers[name]:
                waiting[caller] -= 1
                if not waiting[caller]:
                    pure.append(caller)
        _pure_in[module] = set(pure)
    return _pure_in[module]


def needed_ops(function: Function, is_root: Callable[[Operation], bool]) -> set[Operation]:
    """The terminators and the roots, and all that they use. An op's regions count if it does."""
    if not function.body.blocks[1:] and not any([op.regions for op in function.walk()]):
        return _needed_in_order(function, is_root)
    makers: dict[Value, Operation] = {x: op for op in function.walk() for x in op.results}
    needed: set[Operation] = set()
    regions, pending = [function.body], list[Operation]()
    while regions or pending:
        if regions:
            ops = (op for block in regions.pop().blocks for op in block.ops)
            pending += (op for op in ops if Trait.TERMINATOR in op.traits or is_root(op))
        elif (op := pending.pop()) not in needed:
            needed.add(op)
            regions += op.regions
            used = (*op.operands, *(x for edge in op.successors for x in edge.operands))
            pending += (makers[x] for x in used if x in makers)
    return needed


def _needed_in_order(function: Function, is_root: Callable[[Operation], bool]) -> set[Operation]:
    """In straight-line code every use follows its definition, so one pass backwards will do."""
    needed, used = set(), set[Value]()
    for op in reversed(list(function.walk())):
        if not used.isdisjoint(op.results) or op.traits >= TERMINATOR or is_root(op):
            needed.add(op)
            used.update(op.operands)
    return needed


def live_ops(placed: Placed) -> list[Operation]:
    """Those that a result or an effect depends on, in the function and then in its callees."""
    functions, names, live = [placed.function], {placed.function.name}, []
    for function in functions:
        ops, callees = _live_in(function, placed)
        live += ops
        for name in callees:
            if name not in names and (callee := placed.sibling(name)):
                names.add(name)
                functions.append(callee.function)
    return live


def _live_in(function: Function, placed: Placed) -> tuple[list[Operation], list[str]]:
    """Its live ops, and whom they call. Each caller in a long chain asks again."""
    pure = _pure_functions(placed.modules[-1]) if function.callees else ()
    known = _live.setdefault(function, {})
    if (key := tuple([name in pure for name in function.callees])) not in known:
        needed = needed_ops(function, lambda op: has_effect(op, placed))
        ops = [op for op in function.walk() if op in needed]
        known[key] = ops, [op.callee for op in ops if op.callee]
    return known[key]
