// RUN: mlir-opt %s --canonicalize
// A scalable transfer is marked `in_bounds` as if `vscale` were 1.
// refuted in 22

func.func @f(%m: memref<4xi32>, %v: vector<[4]xi32>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0] : vector<[4]xi32>, memref<4xi32>
  return
}
