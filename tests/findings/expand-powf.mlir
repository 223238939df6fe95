// RUN: mlir-opt %s --math-expand-ops
// `powf` and `fpowi` become exp(b * log(a)), which is NaN for a base of zero or less.
// refuted in 19 with --test-expand-math
// refuted in 22

func.func @f(%a: f32, %b: f32) -> f32 {
  %r = math.powf %a, %b : f32
  return %r : f32
}
