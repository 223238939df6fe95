// RUN: mlir-opt %s --affine-loop-fusion
// Fusion overlooks a dependence through a view of the same buffer.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>, %t: memref<4xi32>, %o: memref<4xi32>, %a: i32) {
  %v = memref.cast %m : memref<4xi32> to memref<?xi32>
  affine.for %i = 0 to 4 {
    affine.store %a, %m[%i] : memref<4xi32>
    affine.store %a, %t[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %x = affine.load %t[%i] : memref<4xi32>
    %y = affine.load %v[3 - %i] : memref<?xi32>
    %s = arith.addi %x, %y : i32
    affine.store %s, %o[%i] : memref<4xi32>
  }
  return
}
