// RUN: mlir-opt %s --test-vector-sink-patterns
// Sinking the `transpose` of a constant below an op on that constant never ends.
// crash in 22

func.func @f() -> vector<2x2xi32> {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %t = vector.transpose %a, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  %r = arith.maxsi %a, %t : vector<2x2xi32>
  return %r : vector<2x2xi32>
}
