// RUN: mlir-opt %s --test-loop-unrolling=unroll-factor=2
// Unrolling divides a negative range as unsigned, so a loop with no trip runs.
// refuted in 22

func.func @f(%m: memref<i32>, %n: index, %a: i32) {
  %lo = arith.constant 8 : index
  %step = arith.constant 3 : index
  scf.for %i = %lo to %n step %step {
    memref.store %a, %m[] : memref<i32>
  }
  return
}
