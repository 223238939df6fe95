// RUN: mlir-opt %s --convert-vector-to-llvm
// The mask of a 1-D transfer that may be out of bounds comes from the last dimension, whichever one it runs along.
// refuted in 22
// refuted in 24 with '--pass-pipeline=builtin.module(func.func(iree-codegen-vector-transfer-lowering))'

func.func @f(%m: memref<4x2xi32>, %pad: i32) -> vector<4xi32> {
  %c1 = arith.constant 1 : index
  %all = memref.cast %m : memref<4x2xi32> to memref<4x2xi32>
  %r = vector.transfer_read %all[%c1, %c1], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<4x2xi32>, vector<4xi32>
  return %r : vector<4xi32>
}
