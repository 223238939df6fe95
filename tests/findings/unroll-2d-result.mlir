// RUN: mlir-opt %s --convert-to-spirv
// Unrolling a 2-D result builds a slice with attributes of different lengths.
// invalid in 19

func.func @f(%a: vector<2x2xi32>, %b: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = arith.addi %a, %b : vector<2x2xi32>
  return %r : vector<2x2xi32>
}
