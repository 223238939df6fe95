// RUN: mlir-opt %s --test-vector-transfer-unrolling-patterns
// Unrolling a `transfer_read` of higher rank than the tile keeps its whole permutation map.
// invalid in 16, 19, 22

func.func @f(%m: memref<2x2xi32>, %i: index, %pad: i32) -> vector<2x2x2xi32> {
  %r = vector.transfer_read %m[%i, %i], %pad {permutation_map = affine_map<(d0, d1) -> (0, d0, d1)>}
    : memref<2x2xi32>, vector<2x2x2xi32>
  return %r : vector<2x2x2xi32>
}
