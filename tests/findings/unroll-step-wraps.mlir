// RUN: mlir-opt %s --test-loop-unrolling=unroll-factor=4
// The step of an unrolled loop wraps.
// refuted in 22

func.func @f(%m: memref<i8>, %a: i8) {
  %lo = arith.constant -80 : i8
  %hi = arith.constant 41 : i8
  %step = arith.constant 40 : i8
  scf.for %i = %lo to %hi step %step : i8 {
    memref.store %i, %m[] : memref<i8>
  }
  return
}
