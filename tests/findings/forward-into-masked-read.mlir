// RUN: mlir-opt %s --test-vector-transferop-opt
// A written vector is forwarded to a read under `vector.mask`, whose lanes that are off should be padding.
// refuted in 22

func.func @f(%m: memref<2xi32>, %v: vector<2xi32>, %on: vector<2xi1>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0] {in_bounds = [true]} : vector<2xi32>, memref<2xi32>
  %r = vector.mask %on { vector.transfer_read %m[%c0], %pad {in_bounds = [true]} : memref<2xi32>, vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
