// RUN: mlir-opt %s --arith-expand
// The expansion of `floordivsi` beyond 64 bits zero-extends its constant -1.
// refuted in 13 with --std-expand
// refuted in 14, 15, 16, 19, 22

func.func @f(%a: i128) -> i128 {
  %b = arith.constant 2 : i128
  %r = arith.floordivsi %a, %b : i128
  return %r : i128
}
