// RUN: mlir-opt %s --arith-int-range-narrowing=int-bitwidths-supported=8,16,32
// A signed op is narrowed to a width that its operands fit only as unsigned, and the reverse.
// refuted in 22

func.func @f(%a: i32) -> i32 {
  %m = arith.constant 255 : i32
  %b = arith.andi %a, %m : i32
  %r = arith.remsi %b, %m : i32
  return %r : i32
}
