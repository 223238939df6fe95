// RUN: mlir-opt %s --canonicalize
// An `scf.if` result that `scf.condition` forwards twice gets its else value at the second place.
// refuted in 22

func.func @f(%m: memref<i32>, %go: i1, %a: i32, %b: i32) {
  %stop = arith.constant false
  %r:2 = scf.while (%c = %go) : (i1) -> (i32, i32) {
    %v = scf.if %c -> i32 {
      %t = arith.addi %a, %a : i32
      scf.yield %t : i32
    } else {
      scf.yield %b : i32
    }
    scf.condition(%c) %v, %v : i32, i32
  } do {
  ^bb0(%first: i32, %second: i32):
    memref.store %second, %m[] : memref<i32>
    scf.yield %stop : i1
  }
  return
}
