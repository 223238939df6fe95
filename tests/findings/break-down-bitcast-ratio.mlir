// RUN: mlir-opt %s --test-vector-break-down-bitcast
// Breaking down a `bitcast` cuts pieces that are narrower than one lane of the result.
// invalid in 19, 22

func.func @f(%a: vector<8xi16>) -> vector<2xi64> {
  %r = vector.bitcast %a : vector<8xi16> to vector<2xi64>
  return %r : vector<2xi64>
}
