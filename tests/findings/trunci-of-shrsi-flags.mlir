// RUN: mlir-opt %s --canonicalize
// A `trunci` keeps `nsw` when the `shrsi` before it becomes a `shrui`.
// refuted in 22

func.func @f(%a: i32) -> i8 {
  %c24 = arith.constant 24 : i32
  %s = arith.shrsi %a, %c24 : i32
  %r = arith.trunci %s overflow<nsw> : i32 to i8
  return %r : i8
}
