// RUN: mlir-opt %s --test-vector-unrolling-patterns
// Unrolling a `reduction` drops the accumulator.
// refuted in 15, 16, 19, 22
// refuted in 24 with '--pass-pipeline=builtin.module(func.func(iree-spirv-initial-vector-lowering))'

func.func @f(%a: vector<8xi32>, %b: i32) -> i32 {
  %r = vector.reduction <add>, %a, %b : vector<8xi32> into i32
  return %r : i32
}
