// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A `maxnumf` or `minnumf` reduction may keep a NaN on a shader target.
// refuted in 19, 22, 24

func.func @f(%a: vector<2xf32>) -> f32 {
  %r = vector.reduction <maxnumf>, %a : vector<2xf32> into f32
  return %r : f32
}
