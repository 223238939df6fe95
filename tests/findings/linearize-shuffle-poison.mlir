// RUN: mlir-opt %s --test-vector-linearize
// Linearizing a `shuffle` scales its poison index.
// invalid in 22

func.func @f(%a: vector<1x2xi32>) -> vector<1x2xi32> {
  %r = vector.shuffle %a, %a [-1] : vector<1x2xi32>, vector<1x2xi32>
  return %r : vector<1x2xi32>
}
