"""Static tensors, as flat arrays."""

from math import prod

from verify.ir.program import Operation, Value
from verify.ir.types import shape_of
from verify.lowering.builder import Builder
from verify.lowering.pattern import pattern


@pattern("tensor.splat")
def splat(op: Operation, element: Value, emit: Builder) -> Value:
    return emit.join(emit.type(op.type), [*emit.parts(element)] * prod(shape_of(op.type)))
