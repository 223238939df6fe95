// RUN: mlir-opt %s --canonicalize
// A one-lane `reduction` without an accumulator drops its mask.
// refuted in 22, 24

func.func @f(%v: vector<1xi32>, %on: vector<1xi1>) -> i32 {
  %r = vector.mask %on { vector.reduction <add>, %v : vector<1xi32> into i32 } : vector<1xi1> -> i32
  return %r : i32
}
