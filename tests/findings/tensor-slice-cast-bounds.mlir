// RUN: mlir-opt %s --canonicalize
// A `cast` folds into an `extract_slice` whose static size is then out of bounds.
// invalid in 22, 24

func.func @f(%a: tensor<2xf32>, %n: index) -> tensor<3xf32> {
  %s = tensor.extract_slice %a[0] [%n] [1] : tensor<2xf32> to tensor<?xf32>
  %r = tensor.cast %s : tensor<?xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}
