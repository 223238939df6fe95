"""Executing one call of a function, stretch by stretch, on a witness's buffers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verify.execution.real_values import RealBuffer, Sized, contents_of, from_row, layout_in, to_row
from verify.execution.stretches import RealStep, is_all_spirv, is_foreign, plan
from verify.ir.errors import Unsupported
from verify.ir.program import Operation, Placed, Value
from verify.ir.text.syntax import OpTable
from verify.ir.types import PointerType
from verify.semantics.definition import OpDef
from verify.semantics.machine import Machine
from verify.semantics.recasts import is_reference
from verify.tools.jobs import LAVAPIPE, RUNNER, Calls, Rows
from verify.tools.runner import running as runner
from verify.tools.vulkan import running as vulkan

THROUGH_LLVM = f"{RUNNER} (by --convert-spirv-to-llvm)"


class NotRun(Exception):
    """The message is the reason."""


@dataclass
class Execution:
    """One that `may_not_end` stays off lavapipe, which leaves any loop after 65,535 trips."""

    placed: Placed
    machine: Machine
    table: OpTable[OpDef]
    buffers: list[RealBuffer]
    is_source: bool = False
    may_not_end: bool = False
    values: dict[Value, Any] = field(default_factory=dict)
    oracles: dict[str, None] = field(default_factory=dict)
    results: list[Any] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f" on {' and '.join(self.oracles)}" if self.oracles else ""

    def run(self, arguments: Sequence[Any]) -> None:
        """Raises `NotRun`, and `Unsupported` or `IllTyped` for a value that cannot be passed."""
        self.machine.placed = self.placed
        self.machine.record.named.update((each.name, each.allocation) for each in self.buffers)
        self.values.update(zip(self.placed.function.arguments, arguments, strict=True))
        steps, returned = plan(self.placed, self.table)
        for step in steps:
            given = self._execute(step) if isinstance(step, RealStep) else self._modelled(step)
            self.values.update(zip(step.results, given, strict=True))
        self.results = [self.values[value] for value in returned]

    def _modelled(self, op: Operation) -> list[Any]:
        self.machine.op = op
        operands = [self.values[operand] for operand in op.operands]
        if any(isinstance(operand, Sized) for operand in operands):
            raise Unsupported(f"a cast of {op.operand_types[0]}")
        result = self.table.ops[op.name].meaning(self.machine, *operands)
        results = result if isinstance(result, list) else [result]
        if is_foreign(op) and results and results != operands:
            raise Unsupported(f"{op.name}, which no oracle knows")
        return results

    def _execute(self, stretch: RealStep) -> list[Any]:
        job = self._job(Placed(stretch.function, self.placed.modules))
        rows = self._on_spirv(job) if "spirv" in job.placed.dialects() else self._on_runner(job)
        if isinstance(rows, str):
            raise NotRun(rows)
        lanes, contents = job.split(rows[0])
        for buffer, bits in zip(self.buffers, contents, strict=False):
            buffer.update(bits)
        return from_row(self.machine, lanes, stretch.function.result_types)

    def _job(self, placed: Placed) -> Calls:
        """After the witness's buffers come those that the launch fills."""
        allocations = [buffer.allocation for buffer in self.buffers]
        contents = [buffer.bits for buffer in self.buffers]
        named = {}
        for op in (op for op in placed.walk() if op.references):
            [value] = self._modelled(op)
            [(_, allocation)] = value.buffer.options
            if op.dialect == "spirv" and allocation.read_only and allocation not in allocations:
                allocations.append(allocation)
                contents.append(contents_of(self.machine, allocation))
            if allocation in allocations:
                named[op.references[0]] = allocations.index(allocation)
        row, layouts = [], []
        for argument in placed.function.arguments:
            if is_reference(argument.type):
                layouts.append(layout_in(allocations, self.values[argument], {}))
            else:
                row += to_row(self.values[argument], argument.type)
        lengths = [allocation.size.constant for allocation in allocations]
        width = self.machine.setup.index_width
        return Calls(placed, [row + contents], width, lengths, layouts, named)

    def _on_spirv(self, job: Calls) -> Rows | str:
        """MLIR emits pointers and branches that Vulkan forbids. Those go through LLVM."""
        refusal = ""
        if is_all_spirv(job.placed.walk()) and not (self.may_not_end and _has_branches(job)):
            vulkan.require_device()
            [rows] = vulkan.execute([job], self.table)
            has_pointers = any(isinstance(x, PointerType) for x in job.placed.function.types)
            if not isinstance(rows, str) or not (has_pointers or _has_branches(job)):
                self.oracles[LAVAPIPE] = None
                return rows
            refusal = f"{rows}, and "
        rows = self._on_runner(job, THROUGH_LLVM)
        return refusal + rows if isinstance(rows, str) and not runner.is_stop(rows) else rows

    def _on_runner(self, job: Calls, oracle: str = RUNNER) -> Rows | str:
        self.oracles[oracle] = None
        [rows] = runner.execute([job], self.table)
        # A witness's source is defined, so a trap there is a fault of the way to LLVM, which more
        # bits may avoid.
        is_final = not isinstance(rows, str) or (runner.is_stop(rows) and not self.is_source)
        if not is_final and runner.index_width(job) < 64:
            [rows] = runner.execute([replace(job, wide=True)], self.table)
        return rows


def _has_branches(job: Calls) -> bool:
    return any(op.successors for op in job.placed.walk())
