// RUN: mlir-opt %s --math-expand-ops
// `clampf` swaps its bounds.
// refuted in 22

func.func @f(%a: f32) -> f32 {
  %lo = arith.constant 1.0 : f32
  %hi = arith.constant 2.0 : f32
  %r = math.clampf %a to [%lo, %hi] : f32
  return %r : f32
}
