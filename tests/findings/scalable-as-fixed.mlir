// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A scalable vector is converted as if it were fixed.
// invalid in 22, 24

func.func @f(%a: vector<[1]xi32>) -> vector<[1]xi32> {
  %r = arith.addi %a, %a : vector<[1]xi32>
  return %r : vector<[1]xi32>
}
