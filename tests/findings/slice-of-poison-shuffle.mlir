// RUN: mlir-opt %s --test-vector-extract-strided-slice-lowering
// Lowering a slice of a `shuffle` that has the poison index.
// crash in 22

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>) -> vector<1xi32> {
  %s = vector.shuffle %a, %b [-1, 0] : vector<2xi32>, vector<2xi32>
  %r = vector.extract_strided_slice %s {offsets = [0], sizes = [1], strides = [1]}
    : vector<2xi32> to vector<1xi32>
  return %r : vector<1xi32>
}
