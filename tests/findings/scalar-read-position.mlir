// RUN: mlir-opt %s --test-scalar-vector-transfer-lowering
// `extract` of a `transfer_read` at a position out of range becomes a load out of bounds.
// refuted in 22

func.func @f(%m: memref<4xi32>, %i: index, %pad: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0], %pad {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
  %r = vector.extract %v[%i] : i32 from vector<4xi32>
  return %r : i32
}
