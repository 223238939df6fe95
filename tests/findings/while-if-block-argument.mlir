// RUN: mlir-opt %s --canonicalize
// An `scf.if` moves into the body of a `while`, and still yields an argument of the first region.
// invalid in 22, 24

func.func @f(%a: i32, %b: i32, %go: i1) -> i32 {
  %r:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {
    %picked = scf.if %go -> i32 {
      scf.yield %y : i32
    } else {
      scf.yield %a : i32
    }
    scf.condition(%go) %x, %picked : i32, i32
  } do {
  ^bb0(%p: i32, %q: i32):
    %product = arith.muli %p, %q : i32
    scf.yield %b, %product : i32, i32
  }
  return %r#0 : i32
}
