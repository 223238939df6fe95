// RUN: mlir-opt %s --affine-loop-invariant-code-motion
// A store is hoisted out of a loop that may make no trip.
// refuted in 22

func.func @f(%m: memref<i32>, %n: index, %a: i32) {
  affine.for %i = 0 to %n {
    affine.store %a, %m[] : memref<i32>
  }
  return
}
