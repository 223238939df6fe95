// RUN: mlir-opt %s --canonicalize
// `extract` looks through a stretching `broadcast` and keeps its position.
// invalid in 13, 14, 15, 16

func.func @f(%a: vector<1xi32>) -> i32 {
  %b = vector.broadcast %a : vector<1xi32> to vector<2xi32>
  %r = vector.extract %b[1] : vector<2xi32>
  return %r : i32
}
