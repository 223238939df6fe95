// RUN: mlir-opt %s --fold-memref-alias-ops
// A rank-reducing `subview` with dynamic strides is taken to drop the wrong unit dimension.
// refuted in 22

func.func @f(%m: memref<4x4x4xi32, strided<[?, ?, ?]>>, %i: index) -> i32 {
  %z = affine.apply affine_map<() -> (0)>()
  %v = memref.subview %m[0, 0, 0] [1, 3, 1] [1, 1, 1] : memref<4x4x4xi32, strided<[?, ?, ?]>> to memref<1x3xi32, strided<[?, ?]>>
  %r = memref.load %v[%z, %i] : memref<1x3xi32, strided<[?, ?]>>
  return %r : i32
}
