// RUN: mlir-opt %s --loop-invariant-code-motion
// An `affine.apply` with a `mod` by a symbol is hoisted out of a loop that may make no trip.
// refuted in 22, 24

func.func @f(%m: memref<index>, %n: index, %a: index, %b: index) {
  affine.for %i = 0 to %n {
    %r = affine.apply affine_map<()[a, b] -> (a mod b)>()[%a, %b]
    affine.store %r, %m[] : memref<index>
  }
  return
}
