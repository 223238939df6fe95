// RUN: mlir-opt %s --test-vector-break-down-bitcast
// Breaking down a `bitcast` that keeps the number of lanes never ends.
// crash in 19, 22

func.func @f(%a: vector<5xf64>) -> vector<5xi64> {
  %r = vector.bitcast %a : vector<5xf64> to vector<5xi64>
  return %r : vector<5xi64>
}
