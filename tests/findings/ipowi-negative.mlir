// RUN: mlir-opt %s --test-math-algebraic-simplification
// `ipowi` with a negative exponent divides by a power that can wrap to zero.
// refuted in 22

func.func @f(%a: i32) -> i32 {
  %n = arith.constant -2 : i32
  %r = math.ipowi %a, %n : i32
  return %r : i32
}
