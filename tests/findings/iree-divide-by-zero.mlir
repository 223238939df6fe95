// RUN: iree-opt %s --iree-util-optimize-int-arithmetic
// A `divui` by a constant zero, even where it never runs.
// crash in 24

func.func @f(%a: i32, %never: i1) -> i32 {
  %z = arith.constant 0 : i32
  %r = scf.if %never -> i32 {
    %q = arith.divui %a, %z : i32
    scf.yield %q : i32
  } else {
    scf.yield %a : i32
  }
  return %r : i32
}
