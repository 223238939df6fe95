// RUN: mlir-opt %s --convert-func-to-spirv --reconcile-unrealized-casts
// A vector of i7 in a signature.
// crash in 19

func.func @f(%a: vector<2xi7>) -> vector<2xi7> {
  %r = arith.addi %a, %a : vector<2xi7>
  return %r : vector<2xi7>
}
