// RUN: mlir-opt %s --test-scalar-vector-transfer-lowering
// `extract` of a `transfer_read` becomes a load at the `extract`, past any store between them.
// refuted in 22

func.func @f(%m: memref<4xi32>, %a: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0], %a {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
  memref.store %a, %m[%c0] : memref<4xi32>
  %r = vector.extract %v[0] : i32 from vector<4xi32>
  return %r : i32
}
