// RUN: mlir-opt %s --remove-dead-values
// A value that one `scf.parallel` reduces is erased where a second reduces its result.
// crash in 22

func.func @f(%a: i32, %n: index) -> i32 {
  %x = arith.constant 5 : i32
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %s = scf.parallel (%i) = (%zero) to (%n) step (%one) init (%a) -> i32 {
    scf.reduce(%x : i32) {
    ^bb0(%p: i32, %q: i32):
      %sum = arith.addi %p, %q : i32
      scf.reduce.return %sum : i32
    }
  }
  %r = scf.parallel (%i) = (%one) to (%n) step (%one) init (%a) -> i32 {
    scf.reduce(%s : i32) {
    ^bb0(%p: i32, %q: i32):
      %sum = arith.addi %p, %q : i32
      scf.reduce.return %sum : i32
    }
  }
  return %r : i32
}
