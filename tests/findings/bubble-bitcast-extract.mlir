// RUN: mlir-opt %s --test-vector-to-vector-lowering
// `extract` moves before a `bitcast` with a scalar where a vector belongs.
// invalid in 13 with --test-vector-to-vector-conversion
// invalid in 14, 15, 16

func.func @f(%a: vector<2xi32>) -> f32 {
  %b = vector.bitcast %a : vector<2xi32> to vector<2xf32>
  %r = vector.extract %b[0] : vector<2xf32>
  return %r : f32
}
