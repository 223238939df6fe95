// RUN: mlir-opt %s --transform-interpreter
// `bubble_up_extract_slice` makes a constant size static in the slice and leaves it dynamic in the
// `expand_shape`.
// invalid in 22, 24

func.func @f(%a: tensor<12xi32>) -> tensor<?x4xi32> {
  %n = arith.constant 2 : index
  %e = tensor.expand_shape %a [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %r = tensor.extract_slice %e[0, 0] [%n, 4] [1, 1] : tensor<3x4xi32> to tensor<?x4xi32>
  return %r : tensor<?x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%all: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %all : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.bubble_up_extract_slice } : !transform.any_op
    transform.yield
  }
}
