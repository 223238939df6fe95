// RUN: mlir-opt %s --canonicalize
// A slice that lists only its leading dimensions is folded into a smaller inserted vector.
// invalid in 13, 14, 15, 16, 19, 22, 24

func.func @f(%a: vector<1x1xi32>, %b: vector<2x2xi32>) -> vector<1x2xi32> {
  %i = vector.insert_strided_slice %a, %b {offsets = [0, 0], strides = [1, 1]} : vector<1x1xi32> into vector<2x2xi32>
  %r = vector.extract_strided_slice %i {offsets = [0], sizes = [1], strides = [1]} : vector<2x2xi32> to vector<1x2xi32>
  return %r : vector<1x2xi32>
}
