// RUN: mlir-opt %s --affine-loop-fusion
// Fusion keeps a producer that updates in place, and repeats the update in the consumer.
// refuted in 22, 24

func.func @f(%m: memref<8xi32>, %out: memref<3xi32>, %a: i32) {
  affine.for %i = 0 to 8 {
    %x = affine.load %m[%i] : memref<8xi32>
    %y = arith.addi %x, %a : i32
    affine.store %y, %m[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 3 {
    %x = affine.load %m[%i] : memref<8xi32>
    affine.store %x, %out[%i] : memref<3xi32>
  }
  return
}
