// RUN: mlir-opt %s --expand-strided-metadata
// Finding the dropped dimensions of a `subview` of unit sizes with a step.
// crash in 22

func.func @f(%m: memref<1x4xi32>, %i: index) -> i32 {
  %v = memref.subview %m[0, 0] [1, 1] [2, 1] : memref<1x4xi32> to memref<1xi32, strided<[8]>>
  %r = memref.load %v[%i] : memref<1xi32, strided<[8]>>
  return %r : i32
}
