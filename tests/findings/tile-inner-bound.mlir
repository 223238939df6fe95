// RUN: mlir-opt %s --affine-loop-tile=tile-size=2
// A nest whose inner bound divides the outer counter is tiled as if it were rectangular.
// invalid in 22, 24

func.func @f(%m: memref<4x4xi32>, %a: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to affine_map<(i) -> (i floordiv 2)>(%i) {
      affine.store %a, %m[%i, %j] : memref<4x4xi32>
    }
  }
  return
}
