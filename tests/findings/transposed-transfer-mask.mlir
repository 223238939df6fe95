// RUN: mlir-opt %s --convert-vector-to-scf
// A transposed `transfer_read` takes a row of its mask where it needs a column.
// refuted in 22

func.func @f(%m: memref<2x1x2xi32>, %on: vector<2x2xi1>, %pad: i32) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0, %c0], %pad, %on {in_bounds = [true, true], permutation_map = affine_map<(i, j, k) -> (k, i)>} : memref<2x1x2xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}
