// RUN: iree-opt %s --fold-memref-alias-ops
// The pass builds `affine` ops without loading their dialect.
// invalid in 24

func.func @f(%m: memref<4xi32>, %i: index) -> i32 {
  %v = memref.subview %m[1] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>
  %r = memref.load %v[%i] : memref<2xi32, strided<[1], offset: 1>>
  return %r : i32
}
