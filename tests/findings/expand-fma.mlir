// RUN: mlir-opt %s --math-expand-ops
// `fma` becomes a product and a sum, which rounds twice.
// refuted in 19 with --test-expand-math
// refuted in 22

func.func @f(%a: f32, %b: f32, %c: f32) -> f32 {
  %r = math.fma %a, %b, %c : f32
  return %r : f32
}
