// RUN: mlir-opt %s --scf-for-loop-peeling
// Peeling builds an `affine.apply` on bounds that are not indices.
// invalid in 22

func.func @f(%m: memref<i16>, %n: i16) {
  %lo = arith.constant 0 : i16
  %step = arith.constant 2 : i16
  scf.for %i = %lo to %n step %step : i16 {
    memref.store %i, %m[] : memref<i16>
  }
  return
}
