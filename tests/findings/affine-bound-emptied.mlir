// RUN: mlir-opt %s --canonicalize
// Simplifying a `max` bound inside a loop with no trip drops all its results.
// invalid in 22, 24

func.func @f(%m: memref<8xi32>, %a: i32) {
  affine.for %i = 4 to 2 {
    affine.for %j = max affine_map<(i) -> (i, 3)>(%i) to 8 {
      affine.store %a, %m[%j] : memref<8xi32>
    }
  }
  return
}
