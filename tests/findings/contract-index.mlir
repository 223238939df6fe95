// RUN: mlir-opt %s --transform-interpreter
// `lower_contraction` multiplies indices with `mulf`.
// invalid in 22, 24

#k = affine_map<(k) -> (k)>
func.func @f(%a: vector<3xindex>, %b: index) -> index {
  %r = vector.contract {indexing_maps = [#k, #k, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %a, %a, %b : vector<3xindex>, vector<3xindex> into index
  return %r : index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%all: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %all : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.lower_contraction } : !transform.any_op
    transform.yield
  }
}
