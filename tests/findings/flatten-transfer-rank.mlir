// RUN: mlir-opt %s --flatten-memref
// A flattened transfer keeps its 2-D vector and gets a 1-D map.
// invalid in 22

func.func @f(%m: memref<4x4xi32>, %p: i32) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true]} : memref<4x4xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}
