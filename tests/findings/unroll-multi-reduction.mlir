// RUN: mlir-opt %s --test-vector-unrolling-patterns
// Unrolling a `multi_reduction` builds a slice of the wrong rank; 15 and 16 hang instead.
// invalid in 19, 22

func.func @f(%a: vector<2x2x4xf32>, %b: vector<2x4xf32>) -> vector<2x4xf32> {
  %r = vector.multi_reduction <mul>, %a, %b [0] : vector<2x2x4xf32> to vector<2x4xf32>
  return %r : vector<2x4xf32>
}
