// RUN: mlir-opt %s --canonicalize
// An `unsigned` loop whose step has its top bit set is taken to make no trip.
// refuted in 22

func.func @f(%m: memref<i32>, %end: i8, %a: i32) {
  %lo = arith.constant 0 : i8
  %step = arith.constant 128 : i8
  scf.for unsigned %i = %lo to %end step %step : i8 {
    memref.store %a, %m[] : memref<i32>
  }
  return
}
