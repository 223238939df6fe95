// RUN: mlir-opt %s --affine-data-copy-generate=generate-dma=false
// A fast buffer is copied out whole, although the loop writes only some of it.
// refuted in 22, 24

func.func @f(%m: memref<8xi32>, %a: i32) {
  affine.for %i = 0 to 4 {
    affine.store %a, %m[2 * %i] : memref<8xi32>
  }
  return
}
