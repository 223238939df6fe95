// RUN: mlir-opt %s --math-expand-ops
// `ceil` adds 0.0, which loses the sign of -0.0.
// refuted in 19 with --test-expand-math
// refuted in 22

func.func @f(%a: f32) -> f32 {
  %r = math.ceil %a : f32
  return %r : f32
}
