// RUN: mlir-opt %s --canonicalize
// `shape_cast` of a stretching `broadcast` becomes a different broadcast.
// refuted in 15, 16, 19, 22

func.func @f(%a: vector<2x1xi32>) -> vector<2x2x1xi32> {
  %b = vector.broadcast %a : vector<2x1xi32> to vector<2x2xi32>
  %r = vector.shape_cast %b : vector<2x2xi32> to vector<2x2x1xi32>
  return %r : vector<2x2x1xi32>
}
