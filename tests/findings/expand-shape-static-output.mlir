// RUN: mlir-opt %s --canonicalize
// A `cast` folds into an `expand_shape` that gives a static size for a dynamic dimension.
// crash in 22

func.func @f(%a: tensor<6xi32>) -> tensor<?x2xi32> {
  %c = tensor.cast %a : tensor<6xi32> to tensor<?xi32>
  %r = tensor.expand_shape %c [[0, 1]] output_shape [3, 2] : tensor<?xi32> into tensor<?x2xi32>
  return %r : tensor<?x2xi32>
}
