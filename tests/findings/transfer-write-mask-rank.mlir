// RUN: mlir-opt %s --convert-vector-to-scf=full-unroll
// A `transfer_write` that skips a dimension gets its mask extended in the wrong place.
// invalid in 19, 22

func.func @f(%v: vector<2x2xi32>, %m: memref<2x2x2xi32>, %i: index, %k: vector<2x2xi1>) {
  vector.transfer_write %v, %m[%i, %i, %i], %k
    {permutation_map = affine_map<(d0, d1, d2) -> (d0, d2)>} : vector<2x2xi32>, memref<2x2x2xi32>
  return
}
