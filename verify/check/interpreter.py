"""One interpreter for every dialect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from verify.dialects.definition import OpDef
from verify.ir.errors import MAX_LANES, IllTyped, Unsupported
from verify.ir.program import Function, Placed, Value
from verify.ir.syntax import OpTable
from verify.ir.types import (
    DYNAMIC,
    UNKNOWN,
    FunctionType,
    TensorType,
    Type,
    lane_count,
    nested_types,
    opaque_part,
)
from verify.values.machine import Machine

HARMLESS_ATTRIBUTES = frozenset({"no_inline", "arg_attrs", "res_attrs"})
MAX_STEPS = 1_000_000
_MOVES_PER_STEP = 16


@dataclass(frozen=True, eq=False)
class Run:
    """`values` holds every SSA value of the function itself, and `calls` the runs of callees."""

    function: Function
    machine: Machine
    values: dict[Value, Any]
    calls: Sequence["Run"] = ()

    @property
    def results(self) -> list[Any]:
        return [self.values[value] for value in self.function.returned]


def reachable(placed: Placed) -> list[Function]:
    """The function, and those that it calls."""
    found = {placed.function.name: placed.function}
    pending = [placed.function]
    while pending:
        for op in pending.pop().body:
            callee = placed.sibling(op["callee"]) if "callee" in op.attributes else None
            if callee and callee.function.name not in found:
                found[callee.function.name] = callee.function
                pending.append(callee.function)
    return list(found.values())


def unmodelled(placed: Placed) -> list[str]:
    """The names of the ops, types and attributes that keep a function from running."""
    names = [name for function in reachable(placed) for name in _unmodelled(function)]
    return list(dict.fromkeys(name for name in names if name != UNKNOWN.kind))


def _unmodelled(function: Function) -> Iterator[str]:
    if not function.body:
        yield f"a call to @{function.name}, which has no readable body"
    types = {*(argument.type for argument in function.arguments), *function.result_types}
    for op in function.body:
        if op.unmodelled:
            yield op.unmodelled
        else:
            types.update(result.type for result in op.results)
            for key in op.unread:
                if key not in HARMLESS_ATTRIBUTES:
                    yield f"the attribute '{key}' of {op.name}"
    yield from sorted(filter(None, map(_unmodelled_type, types)))


def _unmodelled_type(type: Type) -> str | None:
    if opaque := opaque_part(type):
        return opaque.kind
    if any(isinstance(part, FunctionType) for part in nested_types(type)):
        return "a function as a value"
    listed = type.element if isinstance(type, TensorType) else type
    return f"{listed}, which has too many lanes" if lane_count(listed) > MAX_LANES else None


def suggestion(name: str, table: OpTable[OpDef]) -> str:
    """` (did you mean …?)` for what looks like a slip of the keyboard."""
    close = [] if name in table.spelled else get_close_matches(name, table.spelled, 1, 0.88)
    return f" (did you mean {close[0]}?)" if close else ""


def interpret(placed: Placed, arguments: Sequence[Any], m: Machine, table: OpTable[OpDef]) -> Run:
    """Raises `Unsupported`. The function must have nothing `unmodelled`."""
    active: list[str] = []
    calls: list[Run] = []
    steps = 0

    def execute(function: Function, arguments: Sequence[Any]) -> Run:
        nonlocal steps
        steps += len(function.body)
        if function.name in active or steps > MAX_STEPS:
            raise Unsupported("recursion" if steps <= MAX_STEPS else f"over {MAX_STEPS:,} ops")
        active.append(function.name)
        values = dict(zip(function.arguments, arguments, strict=True))
        for op in function.body:
            m.op = op
            for value in op.results:
                check_size(value.type, m)
            try:
                result = table.ops[op.name].meaning(m, *[values[x] for x in op.operands])
            except IllTyped as broken:
                raise Unsupported(f"{op.name} that {broken}") from None
            results = result if isinstance(result, list) else [result]
            for value, held in zip(op.results, results, strict=True):
                values[value] = held
                m.budget.spend(1 + len(held) // _MOVES_PER_STEP if isinstance(held, tuple) else 1)
        active.pop()
        return Run(function, m, values, () if active else calls)

    def call(name: str, arguments: Sequence[Any]) -> list[Any]:
        callee = placed.sibling(name)
        assert callee
        run = execute(callee.function, arguments)
        calls.append(run)
        return run.results

    m.call = call
    try:
        return execute(placed.function, arguments)
    finally:
        del m.call  # It refers back to the machine, which would keep all terms alive.


def check_size(type: Type, m: Machine) -> None:
    if isinstance(type, TensorType) and any(
        size != DYNAMIC and size >> m.index_width - 1 for size in type.shape
    ):
        raise Unsupported(f"{type} with a {m.index_width}-bit index")
