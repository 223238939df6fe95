"""Executing one call of a function that may mix dialects, as a partial conversion does.

Each stretch of SPIR-V ops runs on lavapipe, and each stretch of other ops on the runner. A cast
between the two has no code to run; it only relates a value to its carrier.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from verify.ir.attributes import to_signed
from verify.ir.program import Operation, Placed, Value
from verify.ir.text.syntax import OpTable
from verify.ir.types import INDEX, FloatType, Type, element_of
from verify.semantics import carriers
from verify.semantics.definition import OpDef
from verify.semantics.interpreter import Run
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine
from verify.terms.numpy_backend import values_at
from verify.terms.term import const
from verify.tools.excerpts import function_of, inputs_of
from verify.tools.jobs import LAVAPIPE, RUNNER, Calls, Rows, lanes_of
from verify.tools.runner import running as runner
from verify.tools.spirv_module import CAST
from verify.tools.vulkan import running as vulkan


class NotRun(Exception):
    """The message is the reason."""


def constant_lanes(m: Machine, bits: Sequence[int], types: Sequence[Type]) -> tuple[Lane, ...]:
    scalars = carriers.scalar_types(types)
    return tuple(Lane(const(n, m.width(type))) for n, type in zip(bits, scalars, strict=True))


@dataclass
class Execution:
    placed: Placed
    machine: Machine
    table: OpTable[OpDef]
    is_source: bool = False
    values: dict[Value, Any] = field(default_factory=dict)
    oracles: dict[str, None] = field(default_factory=dict)

    @property
    def where(self) -> str:
        return f" on {' and '.join(self.oracles)}" if self.oracles else ""

    def run(self, arguments: Sequence[Lane]) -> Run:
        """Raises `NotRun`, and `Unsupported` or `IllTyped` for a value that cannot be passed."""
        function = self.placed.function
        self.machine.record.arguments.update(lane.bits for lane in arguments)
        self._define(function.arguments, arguments)
        done = 0
        for oracle, group in groupby(function.body.entry.ops[:-1], self._oracle):
            ops = list(group)
            done += len(ops)
            if oracle:
                self._execute(oracle, ops, set(inputs_of(function.body.entry.ops[done:])))
            else:
                for op in ops:
                    self.values.update(zip(op.results, self._modelled(op), strict=True))
        return Run(function, self.machine, self.values, [self.values[x] for x in function.returned])

    def _modelled(self, op: Operation) -> Any:
        self.machine.op = op
        operands = (self.values[operand] for operand in op.operands)
        return self.table.ops[op.name].meaning(self.machine, *operands)

    def _without_float_constants(self, ops: list[Operation]) -> list[Operation]:
        """They become inputs: lavapipe simplifies as if floats were reals, so that x + 0 is x."""
        initial = inputs_of(op for op in ops if op.name == "spirv.Variable")
        for op in ops:
            is_float = op.name == "spirv.Constant" and isinstance(element_of(op.type), FloatType)
            if is_float and op.results[0] not in initial:  # An initializer must stay a constant.
                self.values[op.results[0]] = self._modelled(op)
        return [op for op in ops if not op.results or op.results[0] not in self.values]

    def _oracle(self, op: Operation) -> str | None:
        callee = self.placed.sibling(op.callee) if op.callee else None
        ops = list(callee.walk()) if callee else [op]
        if any(each.dialect == "spirv" for each in ops):
            return LAVAPIPE
        return None if op.name == CAST else RUNNER

    def _define(self, values: Sequence[Value], lanes: Sequence[Lane]) -> None:
        held = carriers.unflatten(self.machine, tuple(lanes), [value.type for value in values])
        self.values.update(zip(values, held, strict=True))

    def _execute(self, oracle: str, ops: list[Operation], used_later: set[Value]) -> None:
        ops = self._without_float_constants(ops)
        returned = [result for op in ops for result in op.results if result in used_later]
        if not returned:
            return
        self.oracles[oracle] = None
        function = function_of(ops, returned, self.table)
        lanes = (x for v in function.arguments for x in carriers.flatten(self.values[v], v.type))
        row = values_at([lane.bits for lane in lanes], {})
        job = Calls(Placed(function, self.placed.modules), [row], self.machine.setup.index_width)
        rows = vulkan.execute([job], self.table)[0] if oracle == LAVAPIPE else self._on_runner(job)
        if isinstance(rows, str):
            raise NotRun(rows)
        self._define(returned, constant_lanes(self.machine, rows[0], function.result_types))

    def _on_runner(self, job: Calls) -> Rows | str:
        [rows] = runner.execute([job], self.table)
        # Vectors and tensors go to LLVM with a 64-bit index only. And a witness's source is
        # defined, so a trap there is a fault of the way to LLVM, which more bits may avoid.
        is_final = not isinstance(rows, str) or (rows == runner.TRAPPED and not self.is_source)
        if not is_final and job.index_width < 64:
            types = lanes_of([argument.type for argument in job.placed.function.arguments])
            row = [
                to_signed(bits, job.index_width) % 2**64 if type == INDEX else bits
                for bits, type in zip(job.inputs[0], types, strict=True)
            ]
            [rows] = runner.execute([Calls(job.placed, [row])], self.table)
        return rows
