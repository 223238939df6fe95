// RUN: mlir-opt %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// Two carried values that start alike both enter the cleanup loop of an unrolled `affine.for` as the second one.
// refuted in 16, 19, 22, 24

func.func @f(%n: index, %a: i32, %b: i32) -> i32 {
  %r:2 = affine.for %i = 0 to %n iter_args(%x = %a, %y = %a) -> (i32, i32) {
    %sum = arith.addi %x, %b : i32
    affine.yield %sum, %y : i32, i32
  }
  return %r#0 : i32
}
