// RUN: mlir-opt %s --canonicalize
// The lower bound of a `mod` is taken from its operand's lower bound, although later trips wrap below it.
// refuted in 22, 24

func.func @f(%m: memref<2xi32>, %x: i32) {
  affine.for %i = 2 to 6 {
    affine.store %x, %m[(%i mod 4) floordiv 2] : memref<2xi32>
  }
  return
}
