// RUN: mlir-opt %s --test-vector-unrolling-patterns
// The pass builds `vector` ops without loading their dialect.
// crash in 13, 14, 15, 16, 19, 22

func.func @f(%a: vector<4x4xf32>, %b: vector<4x4xf32>) -> vector<4x4xf32> {
  %r = arith.addf %a, %b : vector<4x4xf32>
  return %r : vector<4x4xf32>
}
