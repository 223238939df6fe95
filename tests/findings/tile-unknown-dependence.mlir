// RUN: mlir-opt %s --affine-loop-tile=tile-size=2
// Tiling takes a dependence that it cannot analyse to be absent.
// refuted in 22, 24

func.func @f(%m: memref<2x5x5xi32>, %p: index, %q: index) {
  %k = affine.apply affine_map<()[p, q] -> (p * q)>()[%p, %q]
  affine.for %i = 1 to 5 {
    affine.for %j = 0 to 4 {
      %x = affine.load %m[%k, %i - 1, %j + 1] : memref<2x5x5xi32>
      affine.store %x, %m[%k, %i, %j] : memref<2x5x5xi32>
    }
  }
  return
}
