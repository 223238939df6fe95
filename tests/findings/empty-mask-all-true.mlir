// RUN: mlir-opt %s --canonicalize
// Folding an all-true `vector.mask` that has a pass-through and holds no op.
// crash in 22

func.func @f(%a: vector<3xf32>, %b: vector<3xf32>) -> vector<3xf32> {
  %m = vector.constant_mask [3] : vector<3xi1>
  %r = vector.mask %m, %a { vector.yield %b : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return %r : vector<3xf32>
}
