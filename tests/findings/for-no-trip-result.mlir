// RUN: mlir-opt %s --convert-scf-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// The result of an `scf.for` that makes no trip is a variable that nothing wrote.
// refuted in 22

func.func @f(%n: index) -> i32 {
  %a = arith.constant 7 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %a) -> i32 {
    %t = arith.addi %s, %a : i32
    scf.yield %t : i32
  }
  return %r : i32
}
