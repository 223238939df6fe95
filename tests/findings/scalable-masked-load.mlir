// RUN: mlir-opt %s --test-vector-emulate-masked-load-store
// A scalable `maskedload` is emulated as if `vscale` were 1.
// refuted in 22

func.func @f(%m: memref<?xi32>, %on: vector<[2]xi1>, %else: vector<[2]xi32>) -> vector<[2]xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.maskedload %m[%c0], %on, %else : memref<?xi32>, vector<[2]xi1>, vector<[2]xi32> into vector<[2]xi32>
  return %r : vector<[2]xi32>
}
