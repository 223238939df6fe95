// RUN: mlir-opt %s --test-scalar-vector-transfer-lowering
// A one-lane `transfer_write` that may be out of bounds becomes a plain store.
// refuted in 22

func.func @f(%m: memref<?xi32>, %v: vector<1xi32>) {
  %c1 = arith.constant 1 : index
  vector.transfer_write %v, %m[%c1] : vector<1xi32>, memref<?xi32>
  return
}
