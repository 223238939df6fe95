// RUN: mlir-opt %s --canonicalize
// `create_mask` of a constant folds to a `constant_mask` without clamping the bound.
// invalid in 13

func.func @f() -> vector<2xi1> {
  %n = arith.constant -1 : index
  %r = vector.create_mask %n : vector<2xi1>
  return %r : vector<2xi1>
}
