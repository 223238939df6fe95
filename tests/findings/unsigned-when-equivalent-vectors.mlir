// RUN: mlir-opt %s --arith-unsigned-when-equivalent
// Signed ops on vectors become unsigned whatever their range.
// refuted in 15

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>) -> vector<2xi32> {
  %r = arith.divsi %a, %b : vector<2xi32>
  return %r : vector<2xi32>
}
