// RUN: mlir-opt %s --test-scf-uplift-while-to-for
// A `while` that becomes a `for` gives its counter one step short.
// refuted in 22

func.func @f(%end: i2) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %end : i2 to index
  %r = scf.while (%i = %c0) : (index) -> index {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    %next = arith.addi %j, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}
