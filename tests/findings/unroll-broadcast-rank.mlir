// RUN: mlir-opt %s --test-vector-unrolling-patterns
// Unrolling a `broadcast` of higher rank than the tile builds ops of the wrong rank.
// invalid in 22

func.func @f(%a: vector<2xi32>) -> vector<2x2x2xi32> {
  %r = vector.broadcast %a : vector<2xi32> to vector<2x2x2xi32>
  return %r : vector<2x2x2xi32>
}
