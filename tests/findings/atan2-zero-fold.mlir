// RUN: mlir-opt %s --canonicalize
// `atan2(0, 0)` folds to NaN.
// refuted in 22, 24

func.func @f() -> f32 {
  %z = arith.constant 0.0 : f32
  %r = math.atan2 %z, %z : f32
  return %r : f32
}
