// RUN: mlir-opt %s --scf-for-loop-range-folding
// A factor that may be zero or negative is folded into the bounds and the step.
// refuted in 22

func.func @f(%m: memref<index>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %back = arith.constant -1 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %j = arith.muli %i, %back : index
    memref.store %j, %m[] : memref<index>
  }
  return
}
