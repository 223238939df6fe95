// RUN: mlir-opt %s --affine-loop-fusion
// Fusion sinks the producer into an inner loop, where it overwrites the consumer's results.
// refuted in 22, 24

func.func @f(%m: memref<2x2x4xi32>, %sums: memref<2x2xi32>, %a: i32) {
  affine.for %i = 0 to 2 {
    affine.store %a, %sums[%i, 0] : memref<2x2xi32>
    affine.store %a, %sums[%i, 1] : memref<2x2xi32>
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      affine.for %k = 0 to 4 {
        %x = affine.load %m[%i, %j, %k] : memref<2x2x4xi32>
        %s = affine.load %sums[%i, %j] : memref<2x2xi32>
        %t = arith.addi %s, %x : i32
        affine.store %t, %sums[%i, %j] : memref<2x2xi32>
      }
    }
  }
  return
}
