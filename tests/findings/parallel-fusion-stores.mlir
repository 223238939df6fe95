// RUN: mlir-opt %s --scf-parallel-loop-fusion
// Fusion reorders two stores to one element.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>, %a: i32, %b: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    memref.store %a, %m[%i] : memref<4xi32>
  }
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %j = arith.addi %i, %c1 : index
    memref.store %b, %m[%j] : memref<4xi32>
  }
  return
}
