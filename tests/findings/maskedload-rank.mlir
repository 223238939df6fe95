// RUN: mlir-opt %s --canonicalize
// A `maskedload` or `affine.vector_store` of higher rank than its buffer passes the verifier, and
// becomes an op that does not.
// invalid in 22, 24

func.func @f(%m: memref<8xi32>, %i: index, %v: vector<2x3xi32>) -> vector<2x3xi32> {
  %k = vector.constant_mask [2, 3] : vector<2x3xi1>
  %r = vector.maskedload %m[%i], %k, %v : memref<8xi32>, vector<2x3xi1>, vector<2x3xi32> into vector<2x3xi32>
  return %r : vector<2x3xi32>
}
