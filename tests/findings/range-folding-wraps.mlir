// RUN: mlir-opt %s --scf-for-loop-range-folding
// An addend is folded into the bounds, although they can wrap.
// refuted in 22

func.func @f(%m: memref<i8>, %a: i8) {
  %lo = arith.constant 0 : i8
  %hi = arith.constant 4 : i8
  %step = arith.constant 1 : i8
  scf.for %i = %lo to %hi step %step : i8 {
    %x = arith.addi %i, %a : i8
    memref.store %x, %m[] : memref<i8>
  }
  return
}
