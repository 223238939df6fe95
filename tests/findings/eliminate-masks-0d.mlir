// RUN: mlir-opt %s --test-eliminate-vector-masks
// A `create_mask` of a 0-D vector.
// crash in 22

func.func @f() -> vector<i1> {
  %c0 = arith.constant 0 : index
  %r = vector.create_mask %c0 : vector<i1>
  return %r : vector<i1>
}
