// RUN: mlir-opt %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))'
// Unroll-and-jam moves a read before the write that it depends on.
// refuted in 22, 24

func.func @f(%m: memref<6xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %v = affine.load %m[%i * 2 + %j + 1] : memref<6xi32>
      affine.store %v, %m[%i * 2 + %j + 2] : memref<6xi32>
    }
  }
  return
}
