// RUN: mlir-opt %s --test-math-algebraic-simplification
// `powf(x, 0.5)` becomes `sqrt`, which differs at -0.0 and at minus infinity.
// refuted in 14, 15, 16, 19, 22

func.func @f(%a: f32) -> f32 {
  %b = arith.constant 0.5 : f32
  %r = math.powf %a, %b : f32
  return %r : f32
}
