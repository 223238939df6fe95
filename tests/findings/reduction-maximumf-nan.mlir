// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A `maximumf` or `minimumf` reduction drops a NaN.
// refuted in 16, 19, 22, 24

func.func @f(%a: vector<2xf32>) -> f32 {
  %r = vector.reduction <maximumf>, %a : vector<2xf32> into f32
  return %r : f32
}
