// RUN: mlir-opt %s --transform-interpreter
// Lowering a `vector.mask` around a `gather` drops the op's own mask and passthru.
// refuted in 22

func.func @f(%m: memref<4xi32>, %outer: vector<2xi1>, %inner: vector<2xi1>, %else: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %at = arith.constant dense<[3, 1]> : vector<2xindex>
  %r = vector.mask %outer {
    vector.gather %m[%c0] [%at], %inner, %else : memref<4xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.lower_masked_transfers } : !transform.any_op
    transform.yield
  }
}
