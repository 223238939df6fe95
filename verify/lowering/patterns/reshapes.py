"""Static tensors under other sizes. They are flat arrays, so most of these ops do nothing."""

import numpy as np

from verify.ir.program import Operation, Value
from verify.ir.types import I32, shape_of
from verify.lowering.builder import Builder
from verify.lowering.pattern import pattern
from verify.lowering.patterns import casts

reshape = pattern("tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape")(
    lambda op, tensor, *sizes, emit: tensor
)
bitcast = pattern("tensor.bitcast")(casts.bitcast.rewrite)


@pattern("tensor.rank")
def rank(op: Operation, tensor: Value, emit: Builder) -> Value:
    return emit.constant(I32, len(shape_of(op.operands[0].type)))


@pattern("tensor.concat")
def concat(op: Operation, *inputs: Value, emit: Builder) -> Value:
    slots: list[Value] = []
    numbers = []
    for array, type in zip(inputs, op.operand_types, strict=True):
        first = len(slots)
        slots += emit.parts(array)
        numbers.append(np.arange(first, len(slots)).reshape(*shape_of(type), -1))
    order = np.concatenate(numbers, op["dim"]).ravel()
    return emit.join(emit.type(op.type), [slots[number] for number in order])
