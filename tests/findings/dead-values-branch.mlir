// RUN: mlir-opt %s --remove-dead-values
// A block loses an argument that a `cond_br` on a constant still passes.
// invalid in 22

func.func @f(%a: i32, %b: i32) -> i32 {
  %yes = arith.constant true
  cf.cond_br %yes, ^end(%a : i32), ^other
^other:
  cf.br ^end(%b : i32)
^end(%r: i32):
  return %r : i32
}
