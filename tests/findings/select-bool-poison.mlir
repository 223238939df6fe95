// RUN: mlir-opt %s --canonicalize
// `select` on i1 becomes logic, so poison in the other arm spreads.
// refuted in 14, 15, 16

func.func @f(%p: i1, %a: i32, %n: i32, %q: i1) -> i1 {
  %s = arith.shli %a, %n : i32
  %b = arith.trunci %s : i32 to i1
  %r = arith.select %p, %b, %q : i1
  return %r : i1
}
