// RUN: mlir-opt %s --canonicalize
// A `reduction` of `vector<[1]xT>` is folded to its first lane.
// refuted in 22, 24

func.func @f(%v: vector<[1]xi32>) -> i32 {
  %r = vector.reduction <add>, %v : vector<[1]xi32> into i32
  return %r : i32
}
