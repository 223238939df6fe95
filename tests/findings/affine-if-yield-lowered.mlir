// RUN: mlir-opt %s --lower-affine
// An `affine.if` that cannot be lowered, for a `mod` by zero, has its `yield` lowered.
// invalid in 22, 24

func.func @f(%m: memref<i32>, %a: i32) {
  %z = arith.constant 0 : index
  affine.if affine_set<()[n] : ((n + 1) mod n == 0)>()[%z] {
    affine.store %a, %m[] : memref<i32>
  }
  return
}
