// RUN: iree-opt %s --affine-simplify-with-bounds
// A `delinearize_index` of a `linearize_index` passes a negative outermost coordinate on as an inner one.
// refuted in 24

func.func @f(%a: index) -> index {
  %l = affine.linearize_index disjoint [%a] by (4) : index
  %i:2 = affine.delinearize_index %l into (2, 4) : index, index
  return %i#1 : index
}
