// RUN: mlir-opt %s --affine-loop-fusion
// Fusion drops trips of the producer on which the remaining ones depend.
// refuted in 22, 24

func.func @f(%out: memref<2xi32>, %a: i32) {
  %sums = memref.alloc() : memref<4xi32>
  affine.store %a, %sums[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    %x = affine.load %sums[%i - 1] : memref<4xi32>
    %y = arith.addi %x, %a : i32
    affine.store %y, %sums[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 2 {
    %x = affine.load %sums[2 * %i + 1] : memref<4xi32>
    affine.store %x, %out[%i] : memref<2xi32>
  }
  return
}
