// RUN: mlir-opt %s --test-parallel-loop-unrolling=unroll-factors=2
// An unrolled `scf.parallel` reduces the value of only one of its copies.
// refuted in 22

func.func @f(%start: i32, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%start) -> i32 {
    %square = arith.muli %x, %x : i32
    scf.reduce(%square : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  return %r : i32
}
