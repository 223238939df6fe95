// RUN: mlir-opt %s --flatten-memref
// A flattened transfer loses the stride of its last dimension.
// refuted in 22

func.func @f(%m: memref<2x2xi32, strided<[4, 2]>>, %p: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %p {in_bounds=[true]} : memref<2x2xi32, strided<[4, 2]>>, vector<2xi32>
  return %r : vector<2xi32>
}
