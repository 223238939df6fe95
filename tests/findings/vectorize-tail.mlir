// RUN: mlir-opt %s --affine-super-vectorize=virtual-vector-size=4
// A vectorized loop writes whole vectors past its upper bound.
// refuted in 22, 24

func.func @f(%m: memref<8xi32>, %a: i32) {
  affine.for %i = 0 to 3 {
    affine.store %a, %m[%i] : memref<8xi32>
  }
  return
}
