// RUN: mlir-opt %s --canonicalize
// A poison operand of `linearize_index` or `subview` is read as an integer constant.
// crash in 22

func.func @f(%i: index, %j: index) -> index {
  %p = ub.poison : index
  %r = affine.linearize_index [%i, %j] by (%p) : index
  return %r : index
}
