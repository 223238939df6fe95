// RUN: mlir-opt %s --convert-scf-to-cf
// Branches are built inside an `alloca_scope` or `affine.if`, which may hold one block.
// invalid in 22, 24

func.func @f(%c: i1, %a: i32, %m: memref<i32>) {
  memref.alloca_scope {
    scf.if %c {
      memref.store %a, %m[] : memref<i32>
    }
  }
  return
}
