// RUN: mlir-opt %s --arith-emulate-wide-int=widest-int-supported=32
// An emulated i64 shift by 0 shifts one half by 32, which is poison.
// refuted in 16, 19, 22

func.func @f(%n: i64) -> i64 {
  %a = arith.constant 1 : i64
  %r = arith.shli %a, %n : i64
  return %r : i64
}
