// RUN: mlir-opt %s --transform-interpreter
// `rewrite_narrow_types` takes the source of an extended `bitcast` for integers.
// crash in 19, 22, 24

func.func @f(%a: vector<2xf32>) -> vector<2xi64> {
  %b = vector.bitcast %a : vector<2xf32> to vector<2xi32>
  %r = arith.extui %b : vector<2xi32> to vector<2xi64>
  return %r : vector<2xi64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.rewrite_narrow_types } : !transform.any_op
    transform.yield
  }
}
