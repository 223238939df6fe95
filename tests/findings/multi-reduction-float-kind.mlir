// RUN: mlir-opt %s --canonicalize
// A `multi_reduction` of integers with a float kind passes the verifier, and folds to a float op.
// invalid in 22, 24

func.func @f(%a: vector<1xi8>, %b: i8) -> i8 {
  %r = vector.multi_reduction <maximumf>, %a, %b [0] : vector<1xi8> to i8
  return %r : i8
}
