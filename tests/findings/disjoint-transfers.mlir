// RUN: mlir-opt %s --canonicalize
// Transfers are taken to be disjoint from their vector's shape, whatever the permutation map or `vscale`.
// refuted in 22, 24

func.func @f(%t: tensor<4x4xi32>, %a: vector<2xi32>, %b: vector<2xi32>, %p: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %w = vector.transfer_write %a, %t[%c0, %c0] {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : vector<2xi32>, tensor<4x4xi32>
  %x = vector.transfer_write %b, %w[%c1, %c0] {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : vector<2xi32>, tensor<4x4xi32>
  %y = vector.transfer_read %x[%c0, %c0], %p {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : tensor<4x4xi32>, vector<2xi32>
  return %y : vector<2xi32>
}
