// RUN: mlir-opt %s --canonicalize
// `minnumf(x, inf)` folds to x, although x may be NaN.
// refuted in 19

func.func @f(%a: f32) -> f32 {
  %inf = arith.constant 0x7F800000 : f32
  %r = arith.minnumf %a, %inf : f32
  return %r : f32
}
