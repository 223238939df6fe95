// RUN: mlir-opt %s --canonicalize
// The `ceildivsi` folder negates the lowest value.
// refuted in 13, 14, 15, 16

func.func @f() -> i16 {
  %a = arith.constant -32768 : i16
  %b = arith.constant 5 : i16
  %r = arith.ceildivsi %a, %b : i16
  return %r : i16
}
