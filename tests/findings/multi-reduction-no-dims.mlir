// RUN: mlir-opt %s --canonicalize
// An n-D `multi_reduction` over no dimension, which is a no-op, adds its accumulator.
// refuted in 16, 19, 22

func.func @f(%a: vector<2x2xi32>, %b: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = vector.multi_reduction <add>, %a, %b [] : vector<2x2xi32> to vector<2x2xi32>
  return %r : vector<2x2xi32>
}
