// RUN: mlir-opt %s --transform-interpreter
// `rewrite_as_constant` writes outside its result when a `pad` is negative.
// crash in 22, 24

func.func @f() -> tensor<?xi32> {
  %a = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %z = arith.constant 0 : i32
  %n = arith.constant -2 : index
  %r = tensor.pad %a low[%n] high[0] {
  ^bb0(%i: index):
    tensor.yield %z : i32
  } : tensor<3xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%all: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %all : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.rewrite_as_constant aggressive } : !transform.any_op
    transform.yield
  }
}
