// RUN: mlir-opt %s --canonicalize
// The outer bound of a `linearize_index`, which may be 0, becomes a size of a `delinearize_index`.
// refuted in 22, 24

func.func @f(%a: index, %n: index) -> index {
  %i:3 = affine.delinearize_index %a into (4, 8) : index, index, index
  %r = affine.linearize_index [%i#0, %i#1, %i#2] by (%n, 4, 16) : index
  return %r : index
}
