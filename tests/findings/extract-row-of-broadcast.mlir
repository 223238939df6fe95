// RUN: mlir-opt %s --canonicalize
// `extract` of a row that a `broadcast` stretches gives the row before stretching.
// invalid in 13, 14

func @f(%a: vector<1x1xi32>) -> vector<2xi32> {
  %b = vector.broadcast %a : vector<1x1xi32> to vector<1x2xi32>
  %r = vector.extract %b[0] : vector<1x2xi32>
  return %r : vector<2xi32>
}
