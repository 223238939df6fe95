// RUN: mlir-opt %s --flatten-memref
// A flattened transfer loses its mask.
// refuted in 22

func.func @f(%m: memref<2x4xi32>, %p: i32, %on: vector<2xi1>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %p, %on {in_bounds=[true]} : memref<2x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
