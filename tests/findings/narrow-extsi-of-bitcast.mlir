// RUN: mlir-opt %s --transform-interpreter
// `rewrite_narrow_types` does not extend the sign in `extsi` of a `bitcast`.
// refuted in 22, 24

func.func @f(%a: vector<3xi8>) -> vector<8xi16> {
  %n = vector.bitcast %a : vector<3xi8> to vector<8xi3>
  %r = arith.extsi %n : vector<8xi3> to vector<8xi16>
  return %r : vector<8xi16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.rewrite_narrow_types } : !transform.any_op
    transform.yield
  }
}
