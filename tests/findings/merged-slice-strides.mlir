// RUN: mlir-opt %s --test-tensor-transform-patterns=test-fold-consecutive-insert-extract-slice
// Two slices merge, and the product of their strides along a unit dimension can overflow.
// refuted in 16, 19, 22

func.func @f(%t: tensor<1x2xi32>, %a: index, %b: index) -> tensor<1x2xi32> {
  %s = tensor.extract_slice %t[0, 0] [1, 2] [%a, 1] : tensor<1x2xi32> to tensor<1x2xi32>
  %r = tensor.extract_slice %s[0, 0] [1, 2] [%b, 1] : tensor<1x2xi32> to tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}
