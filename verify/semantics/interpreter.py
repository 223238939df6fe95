"""One interpreter for every dialect."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Function, Placed, Value
from verify.ir.text.syntax import OpTable
from verify.ir.types import (
    DYNAMIC,
    TensorType,
    Type,
)
from verify.semantics.definition import OpDef
from verify.semantics.machine import Machine

MAX_STEPS = 1_000_000
_MOVES_PER_STEP = 16


class Run(NamedTuple):
    """`values` holds every SSA value of the function itself, and `calls` the runs of callees."""

    function: Function
    machine: Machine
    values: dict[Value, Any]
    calls: Sequence["Run"] = ()

    @property
    def results(self) -> list[Any]:
        return [self.values[value] for value in self.function.returned]


def interpret(placed: Placed, arguments: Sequence[Any], m: Machine, table: OpTable[OpDef]) -> Run:
    """Raises `Unsupported`. The function must have nothing `unmodelled`."""
    active: list[str] = []
    calls: list[Run] = []
    steps = 0

    def execute(function: Function, arguments: Sequence[Any]) -> Run:
        nonlocal steps
        steps += len(function.body.entry.ops)
        if function.name in active or steps > MAX_STEPS:
            raise Unsupported("recursion" if steps <= MAX_STEPS else f"over {MAX_STEPS:,} ops")
        active.append(function.name)
        values = dict(zip(function.arguments, arguments, strict=True))
        for op in function.body.entry.ops:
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
        size != DYNAMIC and size >> m.setup.index_width - 1 for size in type.shape
    ):
        raise Unsupported(f"{type} with a {m.setup.index_width}-bit index")
