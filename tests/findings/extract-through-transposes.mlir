// RUN: mlir-opt %s --test-vector-contraction-conversion
// Lowering `transpose`s around an `insert` loses the inserted lane.
// refuted in 13

func @f(%a: vector<1x2x1xi32>, %b: vector<1xi32>) -> vector<1x2x1xi32> {
  %t = vector.transpose %a, [2, 1, 0] : vector<1x2x1xi32> to vector<1x2x1xi32>
  %i = vector.insert %b, %t [0, 0] : vector<1xi32> into vector<1x2x1xi32>
  %r = vector.transpose %i, [2, 1, 0] : vector<1x2x1xi32> to vector<1x2x1xi32>
  return %r : vector<1x2x1xi32>
}
