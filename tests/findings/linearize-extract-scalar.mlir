// RUN: mlir-opt %s --test-vector-linearize
// Linearizing an `extract` of a scalar.
// crash in 19

func.func @f(%a: vector<2xf32>) -> f32 {
  %r = vector.extract %a[0] : f32 from vector<2xf32>
  return %r : f32
}
