// RUN: mlir-opt %s --arith-expand
// `maximumf` does not order -0.0 below 0.0.
// refuted in 14, 15, 16, 19, 22 under --strict

func.func @f(%a: f32, %b: f32) -> f32 {
  %r = arith.maximumf %a, %b : f32
  return %r : f32
}
