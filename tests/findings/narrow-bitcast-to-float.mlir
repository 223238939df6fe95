// RUN: mlir-opt %s --transform-interpreter
// `rewrite_narrow_types` builds an integer cast to a float for a `bitcast` of `trunci`.
// invalid in 22, 24

func.func @f(%a: vector<4xi32>) -> vector<1xf16> {
  %n = arith.trunci %a : vector<4xi32> to vector<4xi4>
  %r = vector.bitcast %n : vector<4xi4> to vector<1xf16>
  return %r : vector<1xf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.rewrite_narrow_types } : !transform.any_op
    transform.yield
  }
}
