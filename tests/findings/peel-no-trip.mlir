// RUN: mlir-opt %s --scf-for-loop-peeling
// Peeling runs the first or the last trip of a loop that makes none.
// refuted in 22

func.func @f(%m: memref<i32>, %end: i8, %a: i32) {
  %lo = arith.constant 2 : index
  %hi = arith.index_castui %end : i8 to index
  %step = arith.constant 4 : index
  scf.for %i = %lo to %hi step %step {
    memref.store %a, %m[] : memref<i32>
  }
  return
}
