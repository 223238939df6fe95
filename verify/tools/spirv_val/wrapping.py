"""The SPIR-V in a lowered function, as what a `spirv.module` can hold."""

from verify.ir.program import Function, Item, Module, Operation, Placed, Value
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.tools.excerpts import inputs_of
from verify.tools.spirv_module import CAST, spirv_function


def as_spirv(placed: Placed, table: OpTable[OpSyntax]) -> list[Item]:
    """The function with its callees and the globals that they name, or nothing."""
    functions = _wrapped(placed, table)
    names = (name for each in functions for op in each.walk() for name in op.references)
    named = map(placed.modules[-1].other_named.get, dict.fromkeys(names))
    return [*(item for item in named if item and not isinstance(item, Module)), *functions]


def _wrapped(placed: Placed, table: OpTable[OpSyntax]) -> list[Function]:
    """The function and its callees as `spirv.func`s, or nothing."""
    functions = placed.with_callees()
    wrapped = []
    for function in functions:
        if len(function.body.blocks) > 1 or any(op.regions for op in function.walk()):
            if function.kind != "spirv.func" or any(x.dialect != "spirv" for x in function.walk()):
                return []
            wrapped.append(function)
            continue
        kept = _spirv_ops(function)
        if not kept or function.error:
            return []
        if function.verbatim or any(op.unmodelled for op in kept):
            if function.kind != "spirv.func" or len(kept) < len(function.body.entry.ops):
                return []
            wrapped.append(function)
            continue
        # What comes out of a cast is given from outside. A `func.func` may have arguments and
        # results that SPIR-V could not, and those are no part of the lowering.
        own = function.arguments if function.kind == "spirv.func" else ()
        arguments = tuple(dict.fromkeys(own + inputs_of(kept)))
        if len(functions) > 1 and (arguments != own or kept[-1] is not function.body.entry.ops[-1]):
            return []
        wrapped.append(spirv_function(function.name, arguments, kept, table))
    return wrapped


def _spirv_ops(function: Function) -> list[Operation]:
    """Its SPIR-V ops, if all else is a cast, a return or unused."""
    kept = []
    needed: set[Value] = set()
    for op in reversed(function.body.entry.ops):
        is_glue = op.name in (CAST, "func.return", "gpu.return")
        if op.dialect == "spirv":
            kept.append(op)
        elif op.results and needed.isdisjoint(op.results):
            continue
        elif not is_glue:
            return []
        needed.update(op.operands)
    return kept[::-1]
