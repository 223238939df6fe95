// RUN: mlir-opt %s --loop-invariant-code-motion
// `remsi`, `remui` and `floordivsi` count as speculatable, so a zero divisor is reached without a trip.
// refuted in 22

func.func @f(%m: memref<i32>, %n: index, %a: i32, %b: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %r = arith.remui %a, %b : i32
    memref.store %r, %m[] : memref<i32>
  }
  return
}
