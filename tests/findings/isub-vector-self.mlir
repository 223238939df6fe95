// RUN: mlir-opt %s --canonicalize
// `ISub` of a vector and itself folds to a scalar zero.
// crash in 13, 14, 15, 16, 19

func.func @f(%a: vector<2xi32>) -> vector<2xi32> {
  %r = spirv.ISub %a, %a : vector<2xi32>
  return %r : vector<2xi32>
}
