// RUN: mlir-opt %s --canonicalize
// `insert` into a 0-D vector folds to the scalar.
// invalid in 19

func.func @f(%a: f32, %b: vector<f32>) -> vector<f32> {
  %r = vector.insert %a, %b[] : f32 into vector<f32>
  return %r : vector<f32>
}
