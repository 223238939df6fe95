// RUN: mlir-opt %s --canonicalize
// A signed loop that spans more than half of its type is taken to make no trip.
// refuted in 22

func.func @f(%m: memref<i8>) {
  %lo = arith.constant -100 : i8
  %hi = arith.constant 100 : i8
  %step = arith.constant 50 : i8
  scf.for %i = %lo to %hi step %step : i8 {
    memref.store %i, %m[] : memref<i8>
  }
  return
}
