// RUN: iree-opt %s --iree-convert-to-spirv
// `clampf` becomes `GL.FClamp`, which may drop a NaN.
// refuted in 24

func.func @f(%a: f32) -> f32 {
  %lo = arith.constant 0.0 : f32
  %hi = arith.constant 1.0 : f32
  %r = math.clampf %a to [%lo, %hi] : f32
  return %r : f32
}
