// RUN: mlir-opt %s --canonicalize
// `from_elements` of complex constants folds to a constant that is printed as stray bytes.
// invalid in 14, 15, 16

func.func @f() -> tensor<1xcomplex<f32>> {
  %c = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %r = tensor.from_elements %c : tensor<1xcomplex<f32>>
  return %r : tensor<1xcomplex<f32>>
}
