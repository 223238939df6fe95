// RUN: mlir-opt %s --affine-loop-normalize
// Normalizing subtracts the lower bound from the upper, which can wrap.
// refuted in 22, 24

func.func @f(%m: memref<i32>, %n: index, %a: i32) {
  affine.for %i = 3 to %n {
    affine.store %a, %m[] : memref<i32>
  }
  return
}
