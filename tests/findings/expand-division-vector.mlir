// RUN: mlir-opt %s --arith-expand
// The expansion of `ceildivsi` on vectors builds scalar constants.
// invalid in 13 with --std-expand
// invalid in 14, 15, 16

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>) -> vector<2xi32> {
  %r = arith.ceildivsi %a, %b : vector<2xi32>
  return %r : vector<2xi32>
}
