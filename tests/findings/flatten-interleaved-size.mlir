// RUN: mlir-opt %s --flatten-memref
// A flattened memref is too short where the strides interleave.
// refuted in 22, 24

func.func @f(%m: memref<3x2xi32, strided<[2, 3]>>, %i: index, %j: index) -> i32 {
  %r = memref.load %m[%i, %j] : memref<3x2xi32, strided<[2, 3]>>
  return %r : i32
}
