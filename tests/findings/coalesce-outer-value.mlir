// RUN: mlir-opt %s --affine-loop-coalescing
// Coalescing confuses the value that the outer `scf.for` carries with the inner one's.
// refuted in 22, 24

func.func @f(%a: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> i32 {
    %s = scf.for %j = %c0 to %c3 step %c1 iter_args(%y = %x) -> i32 {
      %t = arith.addi %y, %x : i32
      scf.yield %t : i32
    }
    scf.yield %s : i32
  }
  return %r : i32
}
