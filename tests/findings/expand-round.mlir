// RUN: mlir-opt %s --math-expand-ops
// `round` adds 0.5, so it and `roundeven` take 0.49999997 to 1.
// refuted in 19 with --test-expand-math
// refuted in 22

func.func @f(%a: f32) -> f32 {
  %r = math.round %a : f32
  return %r : f32
}
