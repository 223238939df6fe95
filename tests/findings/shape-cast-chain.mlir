// RUN: mlir-opt %s --canonicalize
// Two `shape_cast`s merge into one that the verifier rejects.
// invalid in 13

func @f(%a: vector<2x2xi32>) -> vector<1x1x4xi32> {
  %n = vector.shape_cast %a : vector<2x2xi32> to vector<4xi32>
  %r = vector.shape_cast %n : vector<4xi32> to vector<1x1x4xi32>
  return %r : vector<1x1x4xi32>
}
