// RUN: mlir-opt %s --affine-super-vectorize=virtual-vector-size=4
// A strided access, or one in a loop with a step, is vectorized as if it were contiguous.
// refuted in 22, 24

func.func @f(%m: memref<8xi32>, %o: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %m[2 * %i] : memref<8xi32>
    affine.store %x, %o[%i] : memref<4xi32>
  }
  return
}
