// RUN: mlir-opt %s --canonicalize
// A slice of a `broadcast` that lists fewer dimensions than the broadcast adds.
// crash in 13, 14, 15, 16, 19

func.func @f(%a: vector<1x2xi32>) -> vector<1x1x2x2xi32> {
  %b = vector.broadcast %a : vector<1x2xi32> to vector<2x1x2x2xi32>
  %r = vector.extract_strided_slice %b {offsets = [0], sizes = [1], strides = [1]} : vector<2x1x2x2xi32> to vector<1x1x2x2xi32>
  return %r : vector<1x1x2x2xi32>
}
