// RUN: mlir-opt %s --transform-interpreter
// `lower_shape_cast` takes one scalable row length to divide the other.
// invalid in 22, 24

func.func @f(%a: vector<3x[4]xi32>) -> vector<2x[6]xi32> {
  %r = vector.shape_cast %a : vector<3x[4]xi32> to vector<2x[6]xi32>
  return %r : vector<2x[6]xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%all: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %all : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.lower_shape_cast } : !transform.any_op
    transform.yield
  }
}
