// RUN: mlir-opt %s --canonicalize
// A `delinearize_index` that is split over its whole basis loses the outer coordinates of its operand.
// refuted in 22

func.func @f(%a: index, %b: index) -> (index, index) {
  %l = affine.linearize_index disjoint [%a, %b] by (4, 8) : index
  %i:2 = affine.delinearize_index %l into (2, 4) : index, index
  return %i#0, %i#1 : index, index
}
