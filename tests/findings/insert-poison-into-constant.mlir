// RUN: mlir-opt %s --canonicalize
// Folding an `insert` into a constant, of a lane extracted at the poison position.
// crash in 22

func.func @f(%a: vector<2xi32>) -> vector<2xi32> {
  %p = vector.extract %a[-1] : i32 from vector<2xi32>
  %c = arith.constant dense<0> : vector<2xi32>
  %r = vector.insert %p, %c[0] : i32 into vector<2xi32>
  return %r : vector<2xi32>
}
