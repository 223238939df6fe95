// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `index_cast` to a vector of indices.
// crash in 13, 14 with the full conversion
// crash in 15

func.func @f(%a: vector<2xi32>) -> vector<2xindex> {
  %r = arith.index_cast %a : vector<2xi32> to vector<2xindex>
  return %r : vector<2xindex>
}
