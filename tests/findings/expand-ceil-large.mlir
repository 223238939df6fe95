// RUN: mlir-opt %s --math-expand-ops
// `ceil` goes through i64, so a larger operand or an infinity gives poison.
// refuted in 19 with --test-expand-math
// refuted in 22

func.func @f(%a: f32) -> f32 {
  %b = math.absf %a : f32
  %r = math.ceil %b : f32
  return %r : f32
}
