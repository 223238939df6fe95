"""A function that shows nothing to its caller is made to return what it computes."""

from dataclasses import replace

from verify.ir.liveness import has_effect
from verify.ir.program import TARGET_ENV, Function, Placed, Value
from verify.ir.text.syntax import OpTable
from verify.ir.traits import Trait
from verify.ir.types import UNKNOWN, PointerType
from verify.semantics.definition import OpDef
from verify.semantics.recasts import is_reference


def exposed(placed: Placed, table: OpTable[OpDef]) -> Function:
    """It returns the values that it never uses, and the buffers that it may have filled."""
    function = placed.function
    if function.result_types or function.verbatim or function.error or not function.has_body:
        return function
    is_launched = any(describe(placed) for describe in table.launches)
    is_entry = is_launched or Trait.BINDS in function.traits or placed.declarations()
    if is_entry or function.body.blocks[1:] or sum(op.is_return for op in function.walk()) != 1:
        return function
    writes = _may_write(placed)
    if writes and any(is_reference(argument.type) for argument in function.arguments):
        return function
    shown = list(dict.fromkeys(_unused(function) + (_live_buffers(placed) if writes else [])))
    if not shown:
        return function
    spirv = function.kind == "spirv.func" and len(shown) == 1
    terminator = table.create("spirv.ReturnValue" if spirv else "func.return", shown, ())
    return replace(
        function.with_ops((*function.body.entry.ops[:-1], terminator)),
        kind="spirv.func" if spirv else "func.func",
        attributes={k: v for k, v in function.attributes.items() if k == TARGET_ENV},
        result_types=tuple(value.type for value in shown),
    )


def _may_write(placed: Placed) -> bool:
    """Whether it has an op that exists only for its effect."""
    return any(
        not (op.results or op.regions or op.is_terminator) and has_effect(op, placed)
        for op in placed.walk()
    )


def _unused(function: Function) -> list[Value]:
    used = {operand for op in function.walk() for operand in op.uses}
    return [
        value
        for op in function.body.entry.ops
        for value in op.results
        if value not in used and value.type != UNKNOWN and not isinstance(value.type, PointerType)
    ]


def _live_buffers(placed: Placed) -> list[Value]:
    """Those that are sure to outlive the function."""
    if any(op.name in ("memref.dealloc", "memref.realloc") for op in placed.walk()):
        return []
    return [op.results[0] for op in placed.function.body.entry.ops if op.name == "memref.alloc"]
