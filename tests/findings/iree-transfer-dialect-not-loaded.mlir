// RUN: iree-opt %s '--pass-pipeline=builtin.module(func.func(iree-codegen-vector-transfer-lowering))'
// The pass builds ops without loading their dialect, as do `iree-lower-affine` and two more of
// IREE's.
// crash in 24

func.func @f(%m: memref<8xi32>, %i: index, %v: vector<4xi32>) {
  vector.transfer_write %v, %m[%i] : vector<4xi32>, memref<8xi32>
  return
}
