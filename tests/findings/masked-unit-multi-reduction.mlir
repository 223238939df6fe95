// RUN: mlir-opt %s --canonicalize
// A masked `multi_reduction` over unit dimensions gives the source's lane where it is off, not the accumulator.
// refuted in 22, 24

func.func @f(%v: vector<2x1xi32>, %acc: vector<2xi32>, %on: vector<2x1xi1>) -> vector<2xi32> {
  %r = vector.mask %on { vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xi32> to vector<2xi32> } : vector<2x1xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
