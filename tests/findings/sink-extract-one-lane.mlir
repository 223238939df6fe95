// RUN: mlir-opt %s --test-vector-sink-patterns
// An `extract` of a one-lane vector moves before an elementwise op with a scalar's type.
// invalid in 22

func.func @f(%a: vector<1xf32>) -> vector<1xf32> {
  %n = arith.negf %a : vector<1xf32>
  %r = vector.extract %n[0] : vector<1xf32> from vector<1xf32>
  return %r : vector<1xf32>
}
