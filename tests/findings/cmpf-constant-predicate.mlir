// RUN: mlir-opt %s --canonicalize
// Turning `cmpf false` of a `sitofp` and a constant into a comparison of integers.
// crash in 22

func.func @f(%a: i8) -> i1 {
  %x = arith.sitofp %a : i8 to f32
  %c = arith.constant 1.0 : f32
  %r = arith.cmpf false, %x, %c : f32
  return %r : i1
}
