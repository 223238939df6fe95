// RUN: mlir-opt %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))'
// Unroll-and-jam starts each copy of a reduction from the initial value, which then counts twice.
// refuted in 22, 24

func.func @f(%a: i32, %b: i32) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%s = %a) -> i32 {
    %t = arith.addi %s, %b : i32
    affine.yield %t : i32
  }
  return %r : i32
}
