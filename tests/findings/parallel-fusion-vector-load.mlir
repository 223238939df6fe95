// RUN: mlir-opt %s --scf-parallel-loop-fusion
// Fusion overlooks a `vector.load` of what other trips of the first loop write.
// refuted in 22

func.func @f(%m: memref<2xi32>, %out: memref<2xi32>, %a: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    memref.store %a, %m[%i] : memref<2xi32>
  }
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %v = vector.load %m[%c0] : memref<2xi32>, vector<2xi32>
    %last = vector.extract %v[1] : i32 from vector<2xi32>
    memref.store %last, %out[%i] : memref<2xi32>
  }
  return
}
