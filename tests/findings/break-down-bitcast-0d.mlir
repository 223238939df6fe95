// RUN: mlir-opt %s --test-vector-break-down-bitcast
// Breaking down a `bitcast` of a 0-D vector.
// crash in 22

func.func @f(%v: vector<f32>) -> vector<i32> {
  %r = vector.bitcast %v : vector<f32> to vector<i32>
  return %r : vector<i32>
}
