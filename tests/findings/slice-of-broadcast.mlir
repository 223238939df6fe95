// RUN: mlir-opt %s --canonicalize
// A slice moves before a stretching `broadcast` and reads past a unit dimension.
// invalid in 13, 14, 15, 16, 19

func.func @f(%a: vector<3x1xi32>) -> vector<2x2xi32> {
  %b = vector.broadcast %a : vector<3x1xi32> to vector<3x4xi32>
  %r = vector.extract_strided_slice %b {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi32> to vector<2x2xi32>
  return %r : vector<2x2xi32>
}
