// RUN: mlir-opt %s --convert-vector-to-spirv --convert-math-to-spirv --convert-arith-to-spirv --convert-std-to-spirv --reconcile-unrealized-casts
// `extract` from a one-lane vector of indices.
// crash in 14

func @f(%a: vector<1xindex>) -> index {
  %r = vector.extract %a[0] : vector<1xindex>
  return %r : index
}
