// RUN: mlir-opt %s --test-vector-chained-reduction-folding-patterns
// Two chained reductions add their vectors, although the lengths differ.
// invalid in 19, 22

func.func @f(%a: vector<3xi32>, %b: vector<2xi32>) -> i32 {
  %s = vector.reduction <add>, %a : vector<3xi32> into i32
  %r = vector.reduction <add>, %b, %s : vector<2xi32> into i32
  return %r : i32
}
