// RUN: mlir-opt %s --arith-expand
// The expansion of `floordivsi` also computes an unselected quotient, which can overflow.
// refuted in 13 with --std-expand
// refuted in 14, 15, 16

func.func @f(%a: i32, %b: i32) -> i32 {
  %r = arith.floordivsi %a, %b : i32
  return %r : i32
}
