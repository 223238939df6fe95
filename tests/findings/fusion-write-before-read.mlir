// RUN: mlir-opt %s --affine-loop-fusion
// Fusion lets the consumer overwrite what later trips of the producer read.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>, %t: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %m[0] : memref<4xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %t[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %x = affine.load %t[%i] : memref<4xi32>
    affine.store %x, %m[%i] : memref<4xi32>
  }
  return
}
