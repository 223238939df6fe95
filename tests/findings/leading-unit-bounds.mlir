// RUN: mlir-opt %s --transform-interpreter
// `cast_away_vector_leading_one_dim` drops the bounds check of a transfer's unit dimension.
// refuted in 22

func.func @f(%m: memref<2x4xi32>, %row: index, %pad: i32) -> vector<1x4xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%row, %c0], %pad : memref<2x4xi32>, vector<1x4xi32>
  return %r : vector<1x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.cast_away_vector_leading_one_dim } : !transform.any_op
    transform.yield
  }
}
