// RUN: mlir-opt %s --canonicalize
// The `remf` folder rounds the quotient to nearest, not towards zero.
// refuted in 15, 16

func.func @f() -> f32 {
  %a = arith.constant 3.0 : f32
  %b = arith.constant 2.0 : f32
  %r = arith.remf %a, %b : f32
  return %r : f32
}
