"""Which parts of a function run where. A partial conversion mixes dialects.

Each stretch of SPIR-V ops runs on lavapipe, and each stretch of other ops on the runner. A cast
between the two has no code to run; it only relates a value to its carrier. Where the dialects
cannot be told apart like that, the runner takes the whole function.

A kernel's ids, bindings and push constants are inputs like its arguments.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Block, Function, Operation, Placed, Region, Value
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.traits import Trait
from verify.ir.types import FloatType, element_of
from verify.semantics.recasts import is_reference
from verify.tools.excerpts import function_of, inputs_of, rewritten
from verify.tools.spirv_module import CAST

_UPSTREAM = {
    *("affine", "arith", "builtin", "cf", "complex", "func", "gpu", "index", "linalg", "math"),
    *("memref", "scf", "spirv", "tensor", "ub", "vector"),
}


class RealStep(NamedTuple):
    """A function of values that earlier steps gave, and the values that it gives."""

    function: Function
    results: tuple[Value, ...]


class Plan(NamedTuple):
    """A step that is an op takes its meaning from the model."""

    steps: list[RealStep | Operation]
    returned: tuple[Value, ...]


def plan(placed: Placed, table: OpTable[OpSyntax]) -> Plan:
    first, function = _hoisted(_with_attributions(placed, table))
    is_block = len(function.body.blocks) == 1 and function.body.entry.ops[-1].is_return
    if is_block and sum(op.is_return for op in function.walk()) == 1:
        steps = _split(Placed(function, placed.modules), table)
        passed = [x for step in steps if isinstance(step, RealStep) for x in step.results]
        if not any(is_reference(value.type) for value in (*passed, *function.returned)):
            return Plan([*first, *steps], function.returned)
    entry, *others = function.body.blocks
    given = {*function.arguments, *(value for op in first for value in op.results)}
    used = dict.fromkeys(value for op in function.walk() for value in op.uses if value in given)
    body = Region((Block(tuple(used), entry.ops), *others))
    results = tuple(map(Value, function.result_types))
    return Plan([*first, RealStep(Function("ops", body, function.result_types), results)], results)


def is_foreign(op: Operation) -> bool:
    """Whether it is a compiler's own, and reads no input. Only one that changes nothing can run."""
    return op.dialect not in _UPSTREAM and Trait.KERNEL not in op.traits


def _has_no_code(op: Operation) -> bool:
    return op.name == CAST or Trait.KERNEL in op.traits or is_foreign(op)


def _with_attributions(placed: Placed, table: OpTable[OpSyntax]) -> Placed:
    """One invocation has its workgroup's memory to itself."""
    function = placed.function
    alloca = table.create("memref.alloca", (), (), segments=(0, 0))
    made = [replace(alloca, results=(x,)) for x in function.workgroup + function.private]
    entry, *others = function.body.blocks
    body = Region((replace(entry, ops=(*made, *entry.ops)), *others))
    return replace(placed, function=replace(function, body=body, workgroup=(), private=()))


def _hoisted(placed: Placed) -> tuple[list[Operation], Function]:
    """The ops at any depth that only hand a value in, and the function without them."""
    function, is_spirv = placed.function, "spirv" in placed.dialects()
    known, first = set(function.arguments), list[Operation]()
    initial = inputs_of(op for op in function.walk() if op.name == "spirv.Variable")
    # An op that a conversion left behind need not have a way to run.
    needed = needed_ops(function, lambda op: op.dialect == "spirv" or has_effect(op, placed))
    bounds = inputs_of(op for op in function.walk() if Trait.KERNEL in op.traits)
    for op in function.walk():
        # lavapipe simplifies as if floats were reals, so that x + 0 is x.
        is_float = op.name == "spirv.Constant" and isinstance(element_of(op.type), FloatType)
        is_input = _has_no_code(op) or (is_float and op.results[0] not in initial)
        is_input |= op.name == "arith.constant" and op.results[0] in bounds
        if is_input and known.issuperset(op.operands) and op in needed and op.results:
            known.update(op.results)
            first.append(op)
    unused = (op for op in function.walk() if is_spirv and op not in needed)
    gone = {value for op in (*first, *unused) for value in op.results}
    return first, rewritten(function, lambda op, _: [op] if gone.isdisjoint(op.results) else [])


def _split(placed: Placed, table: OpTable[OpSyntax]) -> list[RealStep | Operation]:
    body, done = placed.function.body.entry.ops, 0
    steps: list[RealStep | Operation] = []
    for dialect, group in groupby(body[:-1], lambda op: _dialect(op, placed)):
        ops = list(group)
        done += len(ops)
        if not dialect:
            steps += ops
            continue
        used_later = set(inputs_of(body[done:]))
        results = tuple(result for op in ops for result in op.results if result in used_later)
        if results or any(has_effect(op, placed) for op in ops):
            steps.append(RealStep(function_of(ops, results, table), results))
    return steps


def _dialect(op: Operation, placed: Placed) -> str:
    if _has_no_code(op):
        return ""
    alone = Placed(Function("", Region.of((), [op]), ()), placed.modules)
    return "spirv" if is_all_spirv(alone.walk()) else "other"


def is_all_spirv(ops: Iterable[Operation]) -> bool:
    dialects = {op.dialect for op in ops if not (op.callee or op.is_return)}
    return dialects == {"spirv"}
