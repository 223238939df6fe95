// RUN: mlir-opt %s --canonicalize
// Folding `bitcast` of a constant vector of indices.
// crash in 22

func.func @f() -> vector<2xi64> {
  %a = arith.constant dense<1> : vector<2xindex>
  %r = vector.bitcast %a : vector<2xindex> to vector<2xi64>
  return %r : vector<2xi64>
}
