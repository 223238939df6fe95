// RUN: mlir-opt %s --arith-int-range-narrowing=int-bitwidths-supported=8,16,32
// A shift is narrowed to a width that its amount can exceed.
// refuted in 22

func.func @f(%a: i32) -> i32 {
  %x = arith.constant 4 : i32
  %m = arith.constant 15 : i32
  %n = arith.andi %a, %m : i32
  %r = arith.shrui %x, %n : i32
  return %r : i32
}
