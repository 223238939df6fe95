"""Vector ops that only move lanes."""

import numpy as np

from verify.ir.program import Operation, Value
from verify.ir.types import VectorType, lane_count, shape_of
from verify.lowering.builder import Builder
from verify.lowering.pattern import pattern


@pattern("vector.broadcast", "vector.splat")
def broadcast(op: Operation, source: Value, emit: Builder) -> Value:
    if not isinstance(source.type, VectorType):
        return emit.composite_construct([source] * lane_count(op.type))
    shape = shape_of(op.operands[0].type)
    lanes = np.broadcast_to(np.arange(lane_count(source.type)).reshape(shape), shape_of(op.type))
    return emit.vector_shuffle(source, source, lanes.flat)


@pattern("vector.extract_strided_slice")
def extract_strided_slice(op: Operation, source: Value, emit: Builder) -> Value:
    window = tuple(slice(o, o + n) for o, n in zip(op["offsets"], op["sizes"], strict=True))
    lanes = np.arange(lane_count(source.type)).reshape(shape_of(op.operands[0].type))[window]
    return emit.vector_shuffle(source, source, lanes.flat)
