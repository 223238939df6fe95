// RUN: mlir-opt %s --test-loop-unrolling=unroll-factor=2
// Unrolling a loop with equal bounds takes its step for a constant.
// crash in 22

func.func @f(%m: memref<8xi32>, %a: i32, %step: index) {
  %from = arith.constant 3 : index
  scf.for %i = %from to %from step %step {
    memref.store %a, %m[%i] : memref<8xi32>
  }
  return
}
