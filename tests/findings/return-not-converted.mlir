// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A function becomes a `spirv.func` although its `return` is not converted.
// invalid in 13, 14 with the full conversion
// invalid in 15, 16, 19, 22

func.func @f(%a: vector<8xf32>) -> vector<8xf32> {
  %r = arith.negf %a : vector<8xf32>
  return %r : vector<8xf32>
}
