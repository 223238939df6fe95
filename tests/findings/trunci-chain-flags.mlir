// RUN: mlir-opt %s --canonicalize
// Two `trunci` merge and keep an overflow flag that only one had.
// refuted in 22

func.func @f(%a: i32) -> i8 {
  %n = arith.trunci %a : i32 to i16
  %r = arith.trunci %n overflow<nsw> : i16 to i8
  return %r : i8
}
