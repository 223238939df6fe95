// RUN: mlir-opt %s --convert-vector-to-scf
// A transfer is lowered inside its `vector.mask`, which may hold one op.
// invalid in 22

func.func @f(%m: memref<2x3xi32>, %v: vector<2x3xi32>, %on: vector<2x3xi1>) {
  %c0 = arith.constant 0 : index
  vector.mask %on { vector.transfer_write %v, %m[%c0, %c0] : vector<2x3xi32>, memref<2x3xi32> } : vector<2x3xi1>
  return
}
