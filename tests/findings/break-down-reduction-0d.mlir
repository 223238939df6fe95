// RUN: mlir-opt %s --test-vector-break-down-reduction-patterns
// Breaking down a `reduction` of a 0-D vector.
// crash in 19, 22

func.func @f(%a: vector<f32>) -> f32 {
  %r = vector.reduction <add>, %a : vector<f32> into f32
  return %r : f32
}
