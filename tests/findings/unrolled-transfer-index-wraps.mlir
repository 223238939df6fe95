// RUN: mlir-opt %s '--convert-vector-to-scf=full-unroll target-rank=0'
// The bounds check of an unrolled transfer adds each lane to its index, which can overflow.
// refuted in 19, 22

func.func @f(%v: vector<2xi32>, %m: memref<2xi32>, %i: index, %k: vector<2xi1>) {
  vector.transfer_write %v, %m[%i], %k : vector<2xi32>, memref<2xi32>
  return
}
