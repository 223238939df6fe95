// RUN: mlir-opt %s --transform-interpreter
// `rewrite_narrow_types` packs two i4 lanes into a byte, so poison in one spreads to the other.
// refuted in 22, 24

func.func @f(%a: vector<2xi32>, %by: vector<2xi32>) -> vector<2xi4> {
  %s = arith.shrui %a, %by : vector<2xi32>
  %r = arith.trunci %s : vector<2xi32> to vector<2xi4>
  return %r : vector<2xi4>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.rewrite_narrow_types } : !transform.any_op
    transform.yield
  }
}
