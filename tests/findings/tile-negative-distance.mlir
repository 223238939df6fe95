// RUN: mlir-opt %s --affine-loop-tile=tile-size=2
// Tiling accepts a dependence whose distance is, or may be, negative.
// refuted in 22, 24

func.func @f(%m: memref<5x5xi32>) {
  affine.for %i = 1 to 5 {
    affine.for %j = 0 to 4 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<5x5xi32>
      affine.store %x, %m[%i, %j] : memref<5x5xi32>
    }
  }
  return
}
