// RUN: mlir-opt %s --test-loop-unrolling=unroll-factor=2
// Unrolling sign-extends the constant bounds of an `unsigned` loop.
// refuted in 22

func.func @f(%a: i32) -> i32 {
  %lo = arith.constant 126 : i8
  %hi = arith.constant 131 : i8
  %one = arith.constant 1 : i8
  %r = scf.for unsigned %i = %lo to %hi step %one iter_args(%s = %a) -> i32 : i8 {
    %t = arith.addi %s, %a : i32
    scf.yield %t : i32
  }
  return %r : i32
}
