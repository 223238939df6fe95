// RUN: mlir-opt %s --test-vector-chained-reduction-folding-patterns
// A `reduction` that feeds the accumulator of a sum is taken to be a sum too.
// refuted in 22

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>) -> i32 {
  %p = vector.reduction <mul>, %a : vector<2xi32> into i32
  %r = vector.reduction <add>, %b, %p : vector<2xi32> into i32
  return %r : i32
}
