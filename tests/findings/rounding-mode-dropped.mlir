// RUN: iree-opt %s --iree-convert-to-spirv
// The rounding mode of `addf`, `divf` and the like is dropped.
// refuted in 24

func.func @f(%a: f32, %b: f32) -> f32 {
  %r = arith.addf %a, %b upward : f32
  return %r : f32
}
