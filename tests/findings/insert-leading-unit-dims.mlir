// RUN: mlir-opt %s --test-vector-to-vector-lowering
// Dropping the leading unit dimensions of an `insert` builds the wrong position.
// invalid in 15, 16

func.func @f(%a: vector<1x1xf32>, %b: vector<1x3x1x1xf32>) -> vector<1x3x1x1xf32> {
  %r = vector.insert %a, %b[0, 2] : vector<1x1xf32> into vector<1x3x1x1xf32>
  return %r : vector<1x3x1x1xf32>
}
