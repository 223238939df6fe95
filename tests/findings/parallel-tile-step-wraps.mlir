// RUN: mlir-opt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=2
// Tiling multiplies the step by the tile size, which can wrap.
// refuted in 22, 24

func.func @f(%m: memref<i32>, %step: index, %a: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%c1) step (%step) {
    memref.store %a, %m[] : memref<i32>
  }
  return
}
