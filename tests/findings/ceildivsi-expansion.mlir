// RUN: mlir-opt %s --arith-expand
// The expansion of `ceildivsi` negates the lowest value, and its unselected quotient can overflow.
// refuted in 13 with --std-expand
// refuted in 14, 15, 16, 19

func.func @f(%a: i16) -> i16 {
  %b = arith.constant 5 : i16
  %r = arith.ceildivsi %a, %b : i16
  return %r : i16
}
