// RUN: mlir-opt %s --affine-loop-coalescing
// Coalescing replaces the value that an inner `affine.for` carries with its initial value.
// refuted in 22, 24

func.func @f(%m: memref<2x3xi32>, %a: i32) {
  affine.for %i = 0 to 2 {
    %r = affine.for %j = 0 to 3 iter_args(%x = %a) -> i32 {
      affine.store %x, %m[%i, %j] : memref<2x3xi32>
      %y = arith.addi %x, %a : i32
      affine.yield %y : i32
    }
  }
  return
}
