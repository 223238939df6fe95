// RUN: mlir-opt %s --remove-dead-values
// A dead block argument is still yielded for an unused result of `scf.if`.
// crash in 22

func.func @f(%c: i1, %a: i32, %b: i32, %d: i32) -> i32 {
  cf.br ^next(%d : i32)
^next(%x: i32):
  %unused, %r = scf.if %c -> (i32, i32) {
    scf.yield %x, %a : i32, i32
  } else {
    scf.yield %x, %b : i32, i32
  }
  return %r : i32
}
