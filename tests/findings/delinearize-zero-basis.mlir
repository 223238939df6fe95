// RUN: mlir-opt %s --canonicalize
// A constant zero becomes a static basis of `delinearize_index`; with a constant index, the folder
// then divides by it.
// invalid in 22, 24

func.func @f(%a: index) -> index {
  %z = arith.constant 0 : index
  %r:2 = affine.delinearize_index %a into (%z) : index, index
  return %r#0 : index
}
