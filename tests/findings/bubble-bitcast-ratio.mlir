// RUN: mlir-opt %s --test-vector-to-vector-lowering
// A `bitcast` moves before an `insert` although neither lane width divides the other.
// invalid in 19, 22

func.func @f(%a: vector<2xi24>, %b: vector<2x2xi24>) -> vector<2x3xi16> {
  %i = vector.insert %a, %b[0] : vector<2xi24> into vector<2x2xi24>
  %r = vector.bitcast %i : vector<2x2xi24> to vector<2x3xi16>
  return %r : vector<2x3xi16>
}
