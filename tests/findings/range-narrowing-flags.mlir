// RUN: mlir-opt %s --arith-int-range-narrowing=int-bitwidths-supported=8
// A narrowed op keeps `nsw`, although its result fits only as unsigned.
// refuted in 22

func.func @f(%a: i32, %b: i32) -> i32 {
  %k = arith.constant 127 : i32
  %x = arith.andi %a, %k : i32
  %y = arith.andi %b, %k : i32
  %r = arith.addi %x, %y overflow<nsw> : i32
  return %r : i32
}
