// RUN: mlir-opt %s --test-scf-uplift-while-to-for
// A `while` becomes a `for` and a division by its step, although that may be zero.
// refuted in 22

func.func @f(%n: i32, %step: i32) -> i32 {
  %r = scf.while (%i = %n) : (i32) -> i32 {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) %i : i32
  } do {
  ^bb0(%i: i32):
    %next = arith.addi %i, %step : i32
    scf.yield %next : i32
  }
  return %r : i32
}
