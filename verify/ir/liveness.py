"""Which ops of a function matter to what it does."""

from collections.abc import Callable

from verify.ir.program import Function, Operation, Placed, Value
from verify.ir.traits import Trait


def has_effect(op: Operation, placed: Placed, calling: frozenset[str] = frozenset()) -> bool:
    """Whether it does more than give its results, undefined behaviour aside."""
    if op.callee:
        callee = placed.sibling(op.callee)
        if not callee or not callee.function.has_body or op.callee in calling:
            return True
        inner, calling = [callee.function.body], calling | {op.callee}
    elif Trait.PURE in op.traits:
        inner = list(op.regions)
    else:
        return True
    ops = (each for region in inner for block in region.blocks for each in block.ops)
    return any(
        Trait.TERMINATOR not in each.traits and has_effect(each, placed, calling) for each in ops
    )


def needed_ops(function: Function, is_root: Callable[[Operation], bool]) -> set[Operation]:
    """The terminators and the roots, and all that they use. An op's regions count if it does."""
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


def live_ops(placed: Placed) -> list[Operation]:
    """Those that a result or an effect depends on, in the function and then in its callees."""
    functions, live = [placed.function], []
    for function in functions:
        needed = needed_ops(function, lambda op: has_effect(op, placed))
        for op in filter(needed.__contains__, function.walk()):
            live.append(op)
            callee = placed.sibling(op.callee) if op.callee else None
            if callee and callee.function not in functions:
                functions.append(callee.function)
    return live
