// RUN: mlir-opt %s --affine-loop-invariant-code-motion
// A load is hoisted although the loop writes its element through a view.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>) {
  %v = memref.cast %m : memref<4xi32> to memref<?xi32>
  affine.for %i = 0 to 4 {
    %x = affine.load %m[0] : memref<4xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %v[%i] : memref<?xi32>
  }
  return
}
