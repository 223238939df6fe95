// RUN: mlir-opt %s --canonicalize
// A poison operand of `linearize_index` or `subview` is read as an integer constant.
// crash in 22

func.func @f(%v: vector<2xindex>) -> index {
  %p = vector.extract %v[-1] : index from vector<2xindex>
  %k = arith.constant 1 : index
  %r = affine.linearize_index [%k, %p] by (3, 5) : index
  return %r : index
}
