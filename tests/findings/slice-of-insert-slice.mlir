// RUN: mlir-opt %s --canonicalize
// A slice that starts before an `insert_strided_slice` in a chain is taken not to overlap it.
// refuted in 13, 14, 15, 16, 19, 22, 24

func.func @f(%a: vector<2xi32>, %b: vector<3xi32>, %c: vector<4xi32>) -> vector<3xi32> {
  %i = vector.insert_strided_slice %b, %c {offsets = [0], strides = [1]} : vector<3xi32> into vector<4xi32>
  %j = vector.insert_strided_slice %a, %i {offsets = [1], strides = [1]} : vector<2xi32> into vector<4xi32>
  %r = vector.extract_strided_slice %j {offsets = [0], sizes = [3], strides = [1]} : vector<4xi32> to vector<3xi32>
  return %r : vector<3xi32>
}
