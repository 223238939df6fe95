// RUN: mlir-opt %s --test-vector-unrolling-patterns
// Unrolling a `reduction` drops the accumulator.
// refuted in 15, 16, 19, 22

func.func @f(%a: vector<4xi32>, %b: i32) -> i32 {
  %r = vector.reduction <add>, %a, %b : vector<4xi32> into i32
  return %r : i32
}
