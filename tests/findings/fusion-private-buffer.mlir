// RUN: mlir-opt %s --affine-loop-fusion
// Fusion gives the consumer a private buffer that holds only what the producer writes.
// refuted in 22, 24

func.func @f(%m: memref<8xi32>, %o: memref<8xi32>, %a: i32) {
  affine.for %i = 0 to 4 {
    affine.store %a, %m[2 * %i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %x = affine.load %m[%j] : memref<8xi32>
    affine.store %x, %o[%j] : memref<8xi32>
  }
  return
}
