// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `maxf` and `minf` may drop a NaN.
// refuted in 14 with the full conversion
// refuted in 15

func.func @f(%a: f32, %b: f32) -> f32 {
  %r = arith.maxf %a, %b : f32
  return %r : f32
}
