// RUN: mlir-opt %s --affine-data-copy-generate=generate-dma=false
// A fast buffer is copied out although the loop, which has a `memref.store`, was not made to use it.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>, %a: i32, %k: index) {
  affine.for %i = 0 to 4 {
    affine.store %a, %m[%i] : memref<4xi32>
    memref.store %a, %m[%k] : memref<4xi32>
  }
  return
}
