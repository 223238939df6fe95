// RUN: mlir-opt %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// The cleanup loop of an unrolled `affine.for` starts below the lower bound, so a loop with no trip runs.
// refuted in 22

func.func @f(%m: memref<i32>, %a: i32, %b: i8) {
  %n = arith.index_cast %b : i8 to index
  affine.for %i = 3 to %n {
    affine.store %a, %m[] : memref<i32>
  }
  return
}
