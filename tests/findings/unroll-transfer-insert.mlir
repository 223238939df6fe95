// RUN: mlir-opt %s --convert-vector-to-scf=full-unroll
// Unrolling a `transfer_read` whose only user is an `insert`.
// crash in 22

func.func @f(%m: memref<2x2xi32>, %i: index, %pad: i32, %row: vector<2xi32>) -> vector<2x2xi32> {
  %v = vector.transfer_read %m[%i, %i], %pad : memref<2x2xi32>, vector<2x2xi32>
  %r = vector.insert %row, %v [1] : vector<2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}
