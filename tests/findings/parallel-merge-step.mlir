// RUN: mlir-opt %s --canonicalize
// Two nested `scf.parallel` merge, so an inner step below 1 counts although the outer loop makes no trip.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>, %x: i32, %n: index, %step: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%c4) step (%step) {
      memref.store %x, %m[%j] : memref<4xi32>
    }
  }
  return
}
