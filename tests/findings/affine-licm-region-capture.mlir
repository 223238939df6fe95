// RUN: mlir-opt %s --affine-loop-invariant-code-motion
// An `execute_region` is hoisted above a value that its body uses.
// invalid in 22, 24

func.func @f(%m: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %a = affine.load %m[%i] : memref<4xi32>
    %b = scf.execute_region -> i32 {
      scf.yield %a : i32
    }
    affine.store %b, %m[3 - %i] : memref<4xi32>
  }
  return
}
