// RUN: mlir-opt %s --affine-loop-coalescing
// Coalescing multiplies two negative trip counts, so a nest with no trip runs.
// refuted in 22, 24

func.func @f(%m: memref<i32>, %end: i1) {
  %a = arith.constant 7 : i32
  %lo = arith.constant 3 : index
  %hi = arith.index_castui %end : i1 to index
  %step = arith.constant 1 : index
  scf.for %i = %lo to %hi step %step {
    scf.for %j = %lo to %hi step %step {
      memref.store %a, %m[] : memref<i32>
    }
  }
  return
}
